//! A raster while it is read, and the rules that hold for it whatever its format.

use super::footprint::Footprint;
use super::{Cause, Raster};

/// A gibibyte of `f32`.
pub(super) const MAX_SAMPLES: u64 = 1 << 28;
/// Keeps a column or a row within 16 bits.
pub(super) const MAX_SIDE: u32 = 1 << 16;
/// Past any height. Writers mark gaps with the least `f32`, and round it in many ways when they declare it.
const MAX_MAGNITUDE: f32 = 1e30;

/// A tile's bounds are squared in `f32`, which needs room to spare.
const MAX_HEIGHT: f32 = 1e12;
/// Only a sparse TIFF whose tiles are over 512 on a side, and nearly all left out, holds more.
const MAX_SAMPLES_PER_BYTE: u64 = 1 << 15;

/// How SRTM, and much that is made from it, marks a gap. No ground is so deep.
const VOID: f64 = -32_768.0;
/// How others do. A sea may be so deep, or a peak so high, so these are gaps only where no other sample comes within a tenth of them.
const LIKELY_VOIDS: [f64; 7] = [-999.0, -9999.0, -32_767.0, -99_999.0, -999_999.0, 32_767.0, 65_535.0];

/// How a file stores a sample.
#[derive(Clone, Copy)]
pub(super) enum Storage {
    Unsigned { bits: u8 },
    SignedOrFloat,
}

/// What one of an image's channels is to the grid. A pixel's channels must be given in order.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Channel {
    Height,
    /// Green or blue, which must equal red.
    Echo,
    /// 0 is no data.
    Alpha,
    Ignored,
}

/// Takes a stored sample to a height.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Calibration {
    pub scale: f64,
    pub offset: f64,
}

impl Calibration {
    pub const NONE: Self = Self { scale: 1.0, offset: 0.0 };

    fn apply(self, stored: f64) -> f32 {
        (stored * self.scale + self.offset) as f32
    }
}

pub(super) struct Grid {
    size: [u32; 2],
    storage: Storage,
    samples: Vec<f32>,
    /// The samples whose channels differ. It is no fault in one that turns out to be transparent.
    coloured: Vec<bool>,
    pub calibration: Calibration,
    pub is_georeferenced: bool,
    pub footprint: Option<Footprint>,
    pub warnings: Vec<String>,
}

/// Refuses a size that a header states, before anything is allocated for it.
pub(super) fn check_size([columns, rows]: [u32; 2], file_bytes: u64) -> Result<(), Cause> {
    let rule: String = if columns.min(rows) < 2 {
        "a terrain needs at least 2 each way".into()
    } else if columns.max(rows) > MAX_SIDE {
        format!("a side may have at most {MAX_SIDE}, so crop or resample it")
    } else if u64::from(columns) * u64::from(rows) > MAX_SAMPLES {
        format!("the most in all is {MAX_SAMPLES}, so crop or resample it")
    } else if u64::from(columns) * u64::from(rows) > file_bytes.saturating_mul(MAX_SAMPLES_PER_BYTE) {
        format!("its {file_bytes} bytes cannot hold so many, so it may be cut short")
    } else {
        return Ok(());
    };
    Err(format!("it is {columns} by {rows} samples, and {rule}"))
}

impl Grid {
    /// `size` has passed [`check_size`].
    pub fn new(size: [u32; 2], storage: Storage, channels: &[Channel]) -> Self {
        let count: usize = size[0] as usize * size[1] as usize;
        let is_colour: bool = channels.contains(&Channel::Echo);
        let mut warnings: Vec<String> = Vec::new();
        if is_colour {
            warnings.push("it is a colour image whose channels are all equal, so it is read as grey".into());
        }
        if channels.contains(&Channel::Ignored) {
            warnings.push(format!("it has {} bands, and the heights are read from the first", channels.len()));
        }
        Self {
            size,
            storage,
            samples: vec![0.0; count],
            coloured: vec![false; if is_colour { count } else { 0 }],
            calibration: Calibration::NONE,
            is_georeferenced: false,
            footprint: None,
            warnings,
        }
    }

    /// Warns if samples of this many bits are too coarse for terrain.
    pub fn note_depth(&mut self, bits: u8) {
        if bits <= 8 {
            let heights: u32 = 1 << bits;
            self.warnings
                .push(format!("it is {bits}-bit, so it has only {heights} heights and slopes will show steps"));
        }
    }

    /// Takes one channel of the sample at `index`, as stored.
    pub fn put(&mut self, index: usize, channel: Channel, stored: f64, is_no_data: bool) {
        let height: f32 = self.calibration.apply(stored);
        match channel {
            Channel::Height if !is_no_data && height.abs() < MAX_MAGNITUDE => self.samples[index] = height,
            Channel::Height => self.samples[index] = f32::NAN,
            Channel::Echo => self.coloured[index] |= height != self.samples[index],
            Channel::Alpha if stored == 0.0 => self.samples[index] = f32::NAN,
            Channel::Alpha | Channel::Ignored => {}
        }
    }

    /// Takes the values that writers use for gaps without declaring them as no data.
    fn drop_voids(&mut self) {
        for stored in LIKELY_VOIDS.into_iter().chain([VOID]) {
            let (void, margin) =
                (self.calibration.apply(stored), (stored * self.calibration.scale / 10.0).abs() as f32);
            let is_near = |&sample: &f32| sample != void && (sample - void).abs() < margin;
            if self.samples.contains(&void) && (stored == VOID || !self.samples.iter().any(is_near)) {
                self.samples.iter_mut().filter(|sample| **sample == void).for_each(|sample| *sample = f32::NAN);
                self.warnings
                    .push(format!("it has samples of {stored} that it does not declare, which are taken as no data"));
            }
        }
    }

    pub fn finish(mut self, hash: u64) -> Result<Raster, Cause> {
        // A bare heightmap uses its whole range.
        if matches!(self.storage, Storage::SignedOrFloat) || self.is_georeferenced {
            self.drop_voids();
        }
        let Self {
            mut size,
            storage,
            mut samples,
            coloured,
            calibration,
            is_georeferenced,
            mut footprint,
            mut warnings,
        } = self;
        if let Some(index) = coloured.iter().zip(&samples).position(|(&coloured, sample)| coloured && !sample.is_nan())
        {
            let (column, row): (usize, usize) = (index % size[0] as usize, index / size[0] as usize);
            return Err(format!(
                "it is a colour picture and not heights: its channels differ at column {column}, row {row}, \
                 so export the elevation as 16-bit grey"
            ));
        }
        if let Some(footprint) = &mut footprint {
            footprint.put_north_up(&mut size, &mut samples, &mut warnings)?;
        }
        // `min` and `max` pass over NaN.
        let extremes: [f32; 2] =
            samples.iter().fold([f32::NAN; 2], |[least, greatest], &sample| [least.min(sample), greatest.max(sample)]);
        if extremes[0].is_nan() {
            return Err("every sample in it is marked as no data".into());
        }
        if let Some(height) = extremes.iter().find(|height| height.abs() > MAX_HEIGHT) {
            return Err(format!(
                "it has a sample of {height:e}, and the limit is ±{MAX_HEIGHT:e}, so declare that as no data or rescale it"
            ));
        }
        let ends: [f32; 2] = match storage {
            Storage::Unsigned { bits: bits @ ..=16 } => {
                [0, (1_u32 << bits) - 1].map(|end| calibration.apply(end.into()).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE))
            }
            _ => extremes,
        };
        let (low, high): (f64, f64) = (ends[0].min(ends[1]).into(), ends[0].max(ends[1]).into());
        let full_scale: [f64; 2] = [low, if high > low { high } else { (low + 1.0).max(low.next_up()) }];
        let is_metric: bool =
            is_georeferenced || calibration != Calibration::NONE || matches!(storage, Storage::SignedOrFloat);
        let spacing = footprint.as_ref().and_then(Footprint::spacing);
        Ok(Raster { size, samples, full_scale, is_metric, spacing, footprint, hash, warnings })
    }
}

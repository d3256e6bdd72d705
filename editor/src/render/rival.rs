//! Side b of a live comparison. It has a renderer and a pool of its own, so that neither side loads pages for the other.

use std::sync::Arc;

use egui::ColorImage;
use vgeo_frame::{RenderError, Renderer, View, ViewOptions};
use vgeo_gpu::Gpu;
use vgeo_measure::{Change, Comparison, Difference, MeasureError, Measurement, OF_HISTORY, Stopwatch, Timing};
use vgeo_scene::{Settings, World};

use super::mirror::Mirror;
use super::{Picture, Stage};

/// What each channel's difference is multiplied by, so that a change of a few levels shows.
const GAIN: u8 = 8;

#[derive(Clone, PartialEq)]
pub struct SideB {
    pub stage: Stage,
    pub settings: Settings,
    /// FLIP runs on the CPU, so a moving camera waits for it only when it is what is shown.
    pub maps_while_moving: bool,
}

pub struct Maps {
    pub difference: Difference,
    /// The plain difference, and FLIP.
    pub images: [Arc<ColorImage>; 2],
    of: [Arc<ColorImage>; 2],
}

pub struct Compared {
    pub table: Vec<Change>,
    /// How many frames of each side the table's times are from.
    pub rounds: u32,
    pub maps: Option<Arc<Maps>>,
}

impl Compared {
    pub fn is_timed(&self) -> bool {
        self.rounds >= Timing::COMPARED_FRAMES
    }
}

pub struct Rival {
    pub renderer: Renderer,
    pub view: View,
    mirror: Mirror,
    clocks: [Stopwatch; 2],
    /// Frames in a row in which both sides had settled. The first may have waited for a shader, and is not kept.
    settled_frames: u32,
    b_goes_first: bool,
    maps: Option<Arc<Maps>>,
}

impl Rival {
    pub fn new(gpu: &Gpu, options: &ViewOptions) -> Result<Self, RenderError> {
        Ok(Self {
            renderer: Renderer::new(gpu)?,
            view: View::new(options.clone()),
            mirror: Mirror::default(),
            clocks: Default::default(),
            settled_frames: 0,
            b_goes_first: false,
            maps: None,
        })
    }

    pub fn time_afresh(&mut self) {
        self.settled_frames = 0;
    }

    /// Takes on side a's view, and gives a sentence for each thing that its world refused.
    pub fn follow(&mut self, asked: &SideB, of_a: &ViewOptions, frozen_streaming: bool) -> Vec<String> {
        self.view.options = of_a.clone();
        self.view.options.settings = asked.settings;
        self.renderer.freeze_streaming(frozen_streaming);
        self.mirror.follow(&asked.stage)
    }

    /// Draws a frame of each side. They go first by turns, so that a drift in the machine's speed falls on both.
    pub fn draw_both(&mut self, a: (&mut Renderer, &mut World, &mut View)) -> Result<(), MeasureError> {
        if self.settled_frames <= 1 {
            self.clocks = Default::default();
        }
        let mut sides = [a, (&mut self.renderer, &mut self.mirror.world, &mut self.view)];
        self.b_goes_first ^= true;
        for side in [self.b_goes_first, !self.b_goes_first].map(usize::from) {
            let (renderer, world, view) = &mut sides[side];
            self.clocks[side].time(renderer, world, view)?;
        }
        let settled: bool = sides.iter().all(|(.., view)| view.report().settled);
        self.settled_frames = if settled { self.settled_frames + 1 } else { 0 };
        Ok(())
    }

    /// Holds the frames that were just drawn against each other.
    pub fn compare(
        &mut self,
        (renderer, view): (&mut Renderer, &View),
        pictures: &[Picture],
        mapped: bool,
    ) -> Result<Compared, MeasureError> {
        let settled: bool = self.settled_frames > 0;
        let a: Measurement = self.clocks[0].read(renderer, view, settled, 0);
        let b: Measurement = self.clocks[1].read(&mut self.renderer, &self.view, settled, 0);
        let images: [Arc<ColorImage>; 2] =
            [0, 1].map(|side| pictures[side].image().expect("a comparison is read back").clone());
        self.maps.take_if(|maps| maps.of != images);
        if mapped && self.maps.is_none() {
            self.maps = Some(Arc::new(Maps::between(view.options.size, images)?));
        }
        let mut table = Comparison::changes([&view.options.settings, &self.view.options.settings], [&a, &b]);
        // Side a's renderer has drawn all that came before, and side b's has not. A report starts both afresh.
        table.retain(|change| !OF_HISTORY.contains(&change.name.as_str()));
        let rounds = self.settled_frames.max(2) - 1;
        // So few frames have no spread to hold a change against.
        let times = table.iter_mut().filter(|change| change.name.ends_with("ms"));
        times.filter(|_| rounds < Timing::COMPARED_FRAMES).for_each(|change| change.percent = None);
        Ok(Compared { table, rounds, maps: self.maps.clone() })
    }
}

impl Maps {
    fn between(size: [u32; 2], of: [Arc<ColorImage>; 2]) -> Result<Self, MeasureError> {
        let [a, b]: [Vec<u8>; 2] =
            of.each_ref().map(|it| it.pixels.iter().flat_map(|pixel| pixel.to_array()).collect());
        let difference: Difference = Difference::between(size, &a, &b)?;
        let apart = |(nth, (a, b)): (usize, (&u8, &u8))| {
            if nth % 4 == 3 { u8::MAX } else { a.abs_diff(*b).saturating_mul(GAIN) }
        };
        let plain: Vec<u8> = a.iter().zip(&b).enumerate().map(apart).collect();
        let images =
            [plain, difference.heat_map()].map(|rgba| Arc::new(ColorImage::from_rgba_premultiplied(of[0].size, &rgba)));
        Ok(Self { difference, images, of })
    }
}

//! How far to lower the resolution, so that a slow device keeps up with a moving camera.

/// A frame this slow is worth making smaller.
const SLOW_MS: f32 = 60.0;
const MOST_REDUCTION: u32 = 4;

#[derive(Default)]
pub struct Pace {
    /// The last two frames at full size. The faster counts, as the other may have waited for a shader or an upload.
    full_ms: [f32; 2],
}

impl Pace {
    /// What to divide each side by. Half the side is half as many clusters across, so the cost falls with the area.
    pub fn reduction(&self) -> u32 {
        ((self.full_ms[0].min(self.full_ms[1]) / SLOW_MS).sqrt().ceil() as u32).clamp(1, MOST_REDUCTION)
    }

    /// Only full frames count: a size that followed the reduced ones would pulse during a drag.
    pub fn record(&mut self, reduction: u32, ms: f32) {
        if reduction == 1 {
            self.full_ms = [self.full_ms[1], ms];
        }
    }
}

//! A least threshold that follows a shortage, and does not pulse.

/// The most that a floor moves in one frame.
pub(crate) const STEP: f32 = 1.25;
/// Below this a floor is as good as none.
const LOWEST_PX: f32 = 0.01;
/// Past this, a floor stops rising, whether it has helped or not.
const HIGHEST_PX: f32 = 1024.0;

#[derive(Clone, Copy, Default)]
pub(crate) struct Floor {
    /// 0 while there is no shortage.
    pub px: f32,
    has_fallen: bool,
    /// It fell and had to rise again, so it does not try again until the view changes.
    is_locked: bool,
}

impl Floor {
    pub fn rise_to(&mut self, px: f32) {
        let px: f32 = px.clamp(LOWEST_PX, HIGHEST_PX);
        if px > self.px {
            *self = Self { px, has_fallen: false, is_locked: self.is_locked || self.has_fallen };
        }
    }

    /// Falls towards `px`, and goes away once it is no higher than the threshold `asked`.
    pub fn fall_to(&mut self, px: f32, asked: f32) {
        if px < self.px && !self.is_locked {
            (self.px, self.has_fallen) = (if px > asked.max(LOWEST_PX) { px } else { 0.0 }, true);
        }
    }

    pub fn unlock(&mut self) {
        (self.has_fallen, self.is_locked) = (false, false);
    }
}

//! Whether culling changes any texel of a picture's shadow views.

use serde_json::{Value, json};
use vgeo_frame::ViewOptions;

use super::culls::with_only;
use crate::progress::tell;
use crate::{MeasureError, Stage, Watcher};

/// A picture's shadow views, held against the same with the lossless culls off.
#[derive(Clone, Copy, Debug)]
pub struct ShadowCheck {
    /// How many it has.
    pub views: usize,
    /// Their texels, in all.
    pub texels: usize,
    /// Those that differ; `None` if the two cannot be drawn at one threshold.
    pub wrongly_culled_texels: Option<usize>,
}

impl ShadowCheck {
    pub(super) fn take(stage: &mut Stage, options: &ViewOptions, watcher: Watcher<'_>) -> Result<Self, MeasureError> {
        let mut is_whole = true;
        let mut draw = |nth: usize, mut options: ViewOptions| -> Result<_, MeasureError> {
            tell(watcher, "drawing", "the shadows", [nth, 2])?;
            options.settings.shade_shadows = true;
            let (view, shot) = stage.shoot_untimed(&options)?;
            let mut views = shot.measurement.shadow_views.iter();
            is_whole &= shot.measurement.settled
                && views.all(|it| it.counters.clamped == 0 && it.threshold_used == options.settings.shadow_threshold);
            Ok((shot.measurement.shadow_views.len(), stage.renderer.read_shadows(&view)?.concat()))
        };
        let ((views, culled), (_, unculled)) = (draw(0, options.clone())?, draw(1, with_only(options, None))?);
        let differing = culled.iter().zip(&unculled).filter(|(one, other)| one != other).count();
        let wrongly_culled_texels = (is_whole && culled.len() == unculled.len()).then_some(differing);
        Ok(Self { views, texels: culled.len(), wrongly_culled_texels })
    }

    pub(super) fn fault(&self) -> Option<String> {
        let texels = self.wrongly_culled_texels.filter(|&texels| texels > 0)?;
        Some(format!("texels of the shadow views are wrongly culled: {texels}"))
    }

    pub(super) fn warning(&self) -> Option<String> {
        let why = "the shadows' culls were not checked, as their casters do not fit without them: raise stream.slots, \
                   cut.list_limit or shadow.threshold";
        self.wrongly_culled_texels.is_none().then(|| why.to_owned())
    }

    pub(super) fn json(&self) -> Value {
        json!({ "views": self.views, "texels": self.texels, "wrongly_culled_texels": self.wrongly_culled_texels })
    }
}

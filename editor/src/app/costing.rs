//! Keeps the tables of costs, and their heat map, up with the view.

use std::sync::Arc;

use egui::{ColorImage, Context, TextureOptions};
use vgeo_measure::CostMap;

use crate::measuring::Heat;
use crate::state::State;

pub fn follow(state: &mut State, context: &Context) {
    let Some(priced) = state.frame.as_ref().and_then(|frame| frame.priced.clone()) else { return };
    let (plan, findings) = (state.plan.costs, &mut state.findings);
    if !plan.is_held && findings.priced.replace(priced.clone()).is_none_or(|old| !Arc::ptr_eq(&old, &priced)) {
        context.request_repaint();
    }
    let is_current = |heat: &Heat| Arc::ptr_eq(&heat.of, &priced) && heat.shows == (plan.table, plan.column);
    if plan.shows_heat && !findings.heat.as_ref().is_some_and(is_current) {
        let CostMap { rgba, range } = CostMap::of(priced.costs.tables()[plan.table], plan.column, priced.size);
        let image = ColorImage::from_rgba_premultiplied(priced.size.map(|side| side as usize), &rgba);
        let texture = context.load_texture("costs", image, TextureOptions::LINEAR);
        findings.heat = Some(Heat { of: priced, shows: (plan.table, plan.column), texture, range });
        context.request_repaint();
    }
}

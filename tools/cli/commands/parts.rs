//! `vgeo parts`.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};
use vgeo_container::output::FileKind;
use vgeo_gpu::GpuOptions;
use vgeo_measure::{Column, CostMap, Costed, Costs, check_output, save_costs, save_png};

use crate::options::{CameraArgs, PictureArgs, values};
use crate::output::{Outcome, warn};
use crate::stage::{conclude, open_view};
use crate::text::{count, table};

/// Rows that are printed for people.
const PRINTED: usize = 30;

/// List what each part, mesh or material costs in a view
#[derive(Args)]
#[command(after_help = "\
Examples:
  vgeo parts car.glb --sort source_triangles --heat heat.png
  vgeo parts demo:scene --camera aisle --by materials -o materials.csv")]
pub struct Parts {
    /// The table to print, and to write; the JSON has all three
    #[arg(long, value_name = "WHAT", default_value = "parts", ignore_case = true)]
    by: By,
    /// The column that it is sorted by, greatest first
    #[arg(long, value_name = "COLUMN", default_value = Column::DRAWN.key(), value_parser = PossibleValuesParser::new(Column::KEYS), ignore_case = true)]
    sort: String,
    /// Also write the picture with that column as a heat map, from purple for the least to pale yellow for the greatest
    #[arg(long, value_name = "OUT.png", value_parser = values::file("png"))]
    heat: Option<PathBuf>,
    /// Also write all its rows
    #[arg(short, long, value_name = "OUT.csv", value_parser = values::file("csv"))]
    output: Option<PathBuf>,
    #[command(flatten)]
    camera: CameraArgs,
    #[command(flatten)]
    picture: PictureArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum By {
    Parts,
    Meshes,
    Materials,
}

impl Parts {
    pub fn run(self, gpu: &GpuOptions) -> anyhow::Result<Outcome> {
        self.output.iter().try_for_each(|path| check_output(path, FileKind::Costs, &self.picture.files()))?;
        self.heat.iter().try_for_each(|path| check_output(path, FileKind::Png, &self.picture.files()))?;
        let (mut stage, options) = open_view(&self.camera, &self.picture, gpu)?;
        let (view, mut shot) = stage.shoot(&options)?;
        let costs = Costs::of(&mut stage.renderer, &stage.scene.world, &view)?;
        let column =
            Column::ALL.into_iter().find(|it| it.key().eq_ignore_ascii_case(&self.sort)).unwrap_or(Column::DRAWN);
        let rows = &mut costs.tables()[self.by as usize].to_vec()[..];
        if matches!(self.by, By::Materials) && rows.iter().any(|row| row.bytes.is_none()) {
            warn("a container of version 1 does not give its materials' source triangles and bytes: build it again");
        }
        rows.sort_by_key(|row| std::cmp::Reverse(column.of(row)));
        if let Some(path) = &self.heat {
            CostMap::of(rows, column, options.size).cover(&mut shot.picture);
            save_png(path, options.size, &shot.picture)?;
        }
        self.output.iter().try_for_each(|path| save_costs(path, &*rows))?;
        let mut json = costs.json();
        json["view"] = shot.json();
        Ok(conclude(stage.gpu(), &self.picture.inputs, [&shot.measurement], Outcome::new(json, text(rows))))
    }
}

fn text(rows: &[Costed]) -> String {
    let headings: Vec<_> =
        ["Name", "Of"].into_iter().chain(Column::ALL.map(Column::heading)).map(String::from).collect();
    let cells = rows.iter().take(PRINTED).map(|row| {
        let numbers = Column::ALL.map(|column| column.of(row).map(count).unwrap_or_default());
        [row.name.clone(), row.of.clone()].into_iter().chain(numbers).collect()
    });
    let rest = rows.len().saturating_sub(PRINTED);
    let more =
        if rest > 0 { format!("and {} more, which -o and --json give\n", count(rest as u64)) } else { String::new() };
    table(&[headings].into_iter().chain(cells).collect::<Vec<_>>()) + &more
}

//! Outlines as a drawing.

use std::io::{self, Write};
use std::path::Path;

use glam::{DVec2, DVec3, Vec3Swizzles};
use vgeo_container::output::replace_file;
use vgeo_scene::{Camera, Unit};

use super::{Outline, Outlines};
use crate::MeasureError;
use crate::source::has_extension;

/// The kinds of file that outlines are written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrawingFormat {
    /// Each plane as it is seen from the side that was cut away, side by side, and full size if the unit is known.
    Svg,
    /// Polylines in the world's coordinates, with a layer for each plane. It is of release 12, which all CAD programs read.
    Dxf,
}

impl DrawingFormat {
    /// The format that a file's extension names.
    pub fn of(path: &Path) -> Option<Self> {
        [("svg", Self::Svg), ("dxf", Self::Dxf)].into_iter().find(|(name, _)| has_extension(path, name)).map(|it| it.1)
    }
}

impl Outlines {
    /// Writes a file, through a temporary one.
    pub fn save(&self, path: &Path, format: DrawingFormat, unit: Option<Unit>) -> Result<(), MeasureError> {
        replace_file(path, |out| self.write(out, format, unit)).map_err(MeasureError::writing(path))
    }

    pub(crate) fn write(&self, out: &mut impl Write, format: DrawingFormat, unit: Option<Unit>) -> io::Result<()> {
        match format {
            DrawingFormat::Svg => self.write_svg(out, unit),
            DrawingFormat::Dxf => self.write_dxf(out),
        }
    }

    fn write_svg(&self, out: &mut impl Write, unit: Option<Unit>) -> io::Result<()> {
        let (mut flat, mut size) = (Vec::<(&Outline, Vec<DVec2>)>::new(), DVec2::ZERO);
        for of_plane in self.lines.chunk_by(|one, next| one.plane == next.plane) {
            let plane = self.planes[of_plane[0].plane];
            let seen_from_world = Camera::looking_at(DVec3::ZERO, plane.normal.into()).basis().transpose();
            let seen = |point: &DVec3| (seen_from_world * (point - plane.point)).xy() * DVec2::new(1.0, -1.0);
            let all = || of_plane.iter().flat_map(|line| &line.points).map(seen);
            let (least, most) = (all().fold(DVec2::MAX, DVec2::min), all().fold(DVec2::MIN, DVec2::max));
            let margin = (most - least).max_element() / 20.0;
            let shift = DVec2::new(size.x, 0.0) + margin - least;
            flat.extend(of_plane.iter().map(|line| (line, line.points.iter().map(|it| seen(it) + shift).collect())));
            size = size.max(most + shift + margin);
        }
        let [width, height] = size.to_array();
        let full_size =
            unit.map(|unit| size * unit.metres() * 1e3).map(|mm| format!(r#" width="{}mm" height="{}mm""#, mm.x, mm.y));
        writeln!(out, "<!--vgeo outlines-->")?;
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"{}>"#,
            full_size.unwrap_or_default()
        )?;
        writeln!(
            out,
            r#"<g fill="none" stroke="black" stroke-width="{}" stroke-linejoin="round">"#,
            size.max_element() / 800.0
        )?;
        for (line, points) in flat {
            let tag = if line.is_closed() { "polygon" } else { "polyline" };
            let name = line.object.replace(char::is_control, " ");
            write!(out, r#"<{tag} points=""#)?;
            points[line.is_closed().into()..]
                .iter()
                .try_for_each(|at| write!(out, "{},{} ", at.x as f32, at.y as f32))?;
            writeln!(out, r#""><title>{}</title></{tag}>"#, html_escape::encode_text(&name))?;
        }
        writeln!(out, "</g>\n</svg>")
    }

    fn write_dxf(&self, out: &mut impl Write) -> io::Result<()> {
        const IN_SPACE: u8 = 8;
        writeln!(out, "999\nvgeo outlines\n0\nSECTION\n2\nENTITIES")?;
        for line in &self.lines {
            let (layer, is_closed) = (format!("8\nPLANE_{}", line.plane + 1), line.is_closed());
            writeln!(out, "0\nPOLYLINE\n{layer}\n66\n1\n10\n0\n20\n0\n30\n0\n70\n{}", IN_SPACE + u8::from(is_closed))?;
            for DVec3 { x, y, z } in &line.points[is_closed.into()..] {
                writeln!(out, "0\nVERTEX\n{layer}\n10\n{x}\n20\n{y}\n30\n{z}\n70\n32")?;
            }
            writeln!(out, "0\nSEQEND\n{layer}")?;
        }
        writeln!(out, "0\nENDSEC\n0\nEOF")
    }

    /// Writes both formats, as `outlines.*`.
    pub fn save_both(&self, unit: Option<Unit>, mut folder: crate::Folder) -> Result<(), MeasureError> {
        folder.write("outlines.svg", |out| self.write(out, DrawingFormat::Svg, unit))?;
        folder.write("outlines.dxf", |out| self.write(out, DrawingFormat::Dxf, unit))?;
        folder.finish()
    }
}

//! Winds neighbouring triangles alike. A two-sided triangle looks the same either way, but an edge that two use in one
//! direction would count as a border, and as a crease.

use crate::topology::{Fans, next, previous};

/// Larger fans are not searched, which would take the square of their size.
const LARGEST_FAN: usize = 32;

/// The triangles to reverse: in each connected sheet of those that may be, the fewer of its two windings.
pub(super) fn reversed(corner_points: &[u32], fans: &Fans, may_reverse: impl Fn(usize) -> bool) -> Vec<usize> {
    let end = |edge: u32| corner_points[next(edge as usize)];
    let repeats = |fan: &[u32]| (1..fan.len()).any(|nth| fan[..nth].iter().any(|&edge| end(edge) == end(fan[nth])));
    if !(0..fans.len()).map(|point| fans.at(point)).any(|fan| fan.len() <= LARGEST_FAN && repeats(fan)) {
        return Vec::new();
    }
    // The only other triangle on an edge, and whether it runs the same way.
    let across = |edge: usize| {
        let [from, to] = [edge, next(edge)].map(|corner| corner_points[corner] as usize);
        let (near, far) = if fans.at(from).len() <= fans.at(to).len() { (from, to) } else { (to, from) };
        let fan = Some(fans.at(near)).filter(|fan| fan.len() <= LARGEST_FAN)?.iter().map(|&corner| corner as usize);
        let mut others = fan.filter(|corner| corner / 3 != edge / 3).filter_map(|corner| {
            let side = [previous(corner), next(corner)].iter().position(|&it| corner_points[it] as usize == far)?;
            Some((corner / 3, (side == 1) == (near == from)))
        });
        others.next().filter(|_| others.next().is_none())
    };
    let mut is_against: Vec<Option<bool>> = vec![None; corner_points.len() / 3];
    let (mut reversed, mut sheet) = (Vec::new(), Vec::new());
    for first in 0..is_against.len() {
        if is_against[first].is_some() || !may_reverse(first) {
            continue;
        }
        is_against[first] = Some(false);
        sheet.clear();
        sheet.push(first);
        let mut done = 0;
        while let Some(&triangle) = sheet.get(done) {
            done += 1;
            for (other, disagrees) in (3 * triangle..3 * triangle + 3).filter_map(across) {
                if is_against[other].is_none() && may_reverse(other) {
                    is_against[other] = is_against[triangle].map(|own| own != disagrees);
                    sheet.push(other);
                }
            }
        }
        let fewer = Some(2 * sheet.iter().filter(|&&it| is_against[it] == Some(true)).count() <= sheet.len());
        reversed.extend(sheet.iter().filter(|&&triangle| is_against[triangle] == fewer));
    }
    reversed
}

//! A broadleaf tree: a stout trunk whose branches carry a dome of leafy clumps.

use glam::{Vec3, vec3};

use super::super::shell::Shell;
use super::super::{ramp, stone::noise};
use super::solid::{ball, furrows, heading, limb, scatter};
use super::{FOOTING, GOLDEN_ANGLE};

const CROWN_MIDDLE: Vec3 = vec3(0.0, 5.7, 0.0);
/// To the middles of the clumps.
const CROWN_RADII: Vec3 = vec3(3.5, 3.1, 3.5);
const CLUMPS: usize = 32;
const BRANCHES: usize = 6;

const BARK: Vec3 = vec3(0.40, 0.35, 0.28);
const SHADE: Vec3 = vec3(0.14, 0.22, 0.11);
const LEAVES: Vec3 = vec3(0.26, 0.38, 0.17);
const SUNLIT: Vec3 = vec3(0.41, 0.49, 0.23);

pub(super) fn grow() -> Vec<Shell> {
    let heart: Shell = clump(CROWN_MIDDLE + Vec3::Y * 0.6, 2.6, 8);
    [trunk(), heart].into_iter().chain((0..BRANCHES).map(branch)).chain((0..CLUMPS).map(outer_clump)).collect()
}

fn trunk_at(height: f32) -> Vec3 {
    vec3(0.13 * (0.9 * height).sin(), height, 0.08 * (1.3 * height).sin())
}

fn bark(height: f32, furrow: f32) -> Vec3 {
    BARK * (0.9 + 0.25 * furrow) * (1.0 - 0.3 * ramp(1.8, 4.8, height))
}

fn trunk() -> Shell {
    let height = |along: f32| 6.2 * along.powf(1.4) - FOOTING;
    let skin = |along: f32, angle: f32| {
        let (height, furrow): (f32, f32) = (height(along), furrows(height(along), angle));
        let roots: f32 = ramp(1.1, -0.6, height) * (0.32 + 0.16 * (5.0 * angle).sin());
        ((0.47 - 0.27 * ramp(2.0, 5.5, height) + roots) * (1.0 + 0.09 * furrow), bark(height, furrow))
    };
    limb([12, 20], |along| trunk_at(height(along)), skin)
}

/// Ends inside one of the lowest clumps.
fn branch(index: usize) -> Shell {
    let (fork, end): (Vec3, Vec3) = (trunk_at(1.9 + 0.22 * index as f32), clump_middle(CLUMPS - 1 - index));
    let spine = |along: f32| {
        let crook: f32 = 0.16 * (7.0 * along + index as f32).sin() + 0.3;
        fork.lerp(end, along) + vec3(0.3, 1.0, 0.2) * crook * 4.0 * along * (1.0 - along)
    };
    limb([8, 7], spine, |along, angle| (0.27 - 0.19 * along, bark(spine(along).y, furrows(4.0 * along, angle))))
}

/// On a spiral from the top of the crown to a little under its middle.
fn clump_middle(index: usize) -> Vec3 {
    let up: f32 = 1.0 - 1.42 * (index as f32 + 0.5) / CLUMPS as f32;
    let direction: Vec3 = heading(GOLDEN_ANGLE * index as f32) * (1.0 - up * up).sqrt() + Vec3::Y * up;
    CROWN_MIDDLE + direction * CROWN_RADII * (0.97 + 0.15 * scatter(index, 4))
}

fn outer_clump(index: usize) -> Shell {
    clump(clump_middle(index), 1.35 + 0.25 * scatter(index, 5), 9)
}

fn clump(middle: Vec3, radius: f32, rings: usize) -> Shell {
    ball(rings, |direction| {
        let smooth: Vec3 = middle + direction * radius;
        let tuft: f32 = noise(smooth * 7.3);
        let swell: f32 = 1.0 + 0.24 * noise(smooth * 1.3) + 0.27 * tuft;
        let squash: Vec3 = vec3(1.0, 0.55 + 0.25 * ramp(-0.5, 0.5, direction.y), 1.0);
        let position: Vec3 = middle + direction * squash * radius * swell;
        let outside: f32 = ramp(0.55, 1.3, ((position - CROWN_MIDDLE) / CROWN_RADII).length());
        let open: f32 = outside * (0.5 + 0.5 * ramp(-0.9, 0.7, direction.y)) * (0.85 + 0.6 * tuft);
        let colour: Vec3 = SHADE.lerp(LEAVES, ramp(-0.1, 0.6, open)).lerp(SUNLIT, ramp(0.5, 1.25, open));
        (position, colour * (Vec3::ONE + vec3(0.14, 0.07, 0.0) * noise(middle * 2.0)))
    })
}

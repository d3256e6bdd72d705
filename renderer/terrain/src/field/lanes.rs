//! Several points at once, for vector instructions. Each lane gets the value that it would get alone, since Rust neither
//! fuses nor reorders arithmetic.

use std::array::from_fn;
use std::ops::{Add, Mul, Sub};

use multiversion::multiversion;

use super::real::Real;

pub(super) const LANES: usize = 16;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Lanes(pub [f64; LANES]);

impl Real for Lanes {
    type Lane = f64;

    #[inline]
    fn exactly(value: f64) -> Self {
        Self([value; LANES])
    }

    #[inline]
    fn ends(self) -> [f64; 2] {
        let widen =
            |[low, high]: [f64; 2], it: f64| [if it < low { it } else { low }, if it > high { it } else { high }];
        self.0.into_iter().fold([self.0[0]; 2], widen)
    }

    #[inline]
    fn abs(self) -> Self {
        self.rising(f64::abs)
    }

    #[inline]
    fn rising(mut self, function: impl Fn(f64) -> f64) -> Self {
        self.0.iter_mut().for_each(|it| *it = function(*it));
        self
    }

    #[inline]
    fn each<const I: usize, const O: usize>(
        inputs: [Self; I],
        function: impl FnMut([f64; I]) -> [f64; O],
    ) -> [Self; O] {
        each_lane(&inputs, function)
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn each_lane<const I: usize, const O: usize, F: FnMut([f64; I]) -> [f64; O]>(
    inputs: &[Lanes; I],
    mut function: F,
) -> [Lanes; O] {
    let mut outputs = [Lanes::exactly(0.0); O];
    for lane in 0..LANES {
        let results = function(from_fn(|nth| inputs[nth].0[lane]));
        (0..O).for_each(|nth| outputs[nth].0[lane] = results[nth]);
    }
    outputs
}

macro_rules! operators {
    ($($operator:ident $method:ident),+) => {$(
        impl $operator for Lanes {
            type Output = Self;

            #[inline]
            fn $method(mut self, other: Self) -> Self {
                (0..LANES).for_each(|lane| self.0[lane] = self.0[lane].$method(other.0[lane]));
                self
            }
        }

        impl $operator<f64> for Lanes {
            type Output = Self;

            #[inline]
            fn $method(self, other: f64) -> Self {
                self.$method(Self::exactly(other))
            }
        }
    )+};
}

operators!(Add add, Sub sub, Mul mul);

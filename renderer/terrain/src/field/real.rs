//! The numbers that the ground's formula is written in. On `f64` the formula gives a height, on
//! [`Lanes`](super::lanes::Lanes) several, and on [`Span`] bounds, so that they cannot drift apart.

use std::ops::{Add, Mul, Sub};

pub(super) trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    type Lane: Single;

    fn exactly(value: f64) -> Self;
    /// The least and the greatest that it holds.
    fn ends(self) -> [f64; 2];
    fn abs(self) -> Self;
    /// Applies a function that never falls.
    fn rising(self, function: impl Fn(f64) -> f64) -> Self;
    /// Applies a function to each lane, in order.
    fn each<const I: usize, const O: usize>(
        inputs: [Self; I],
        function: impl FnMut([Self::Lane; I]) -> [Self::Lane; O],
    ) -> [Self; O];

    #[inline]
    fn within(self, low: f64, high: f64) -> Self {
        self.rising(|it| {
            if it < low {
                low
            } else if it > high {
                high
            } else {
                it
            }
        })
    }

    #[inline]
    fn squared(self) -> Self {
        self.abs().rising(|it| it * it)
    }

    /// Rises smoothly from 0 at `from` to 1 at `to`.
    #[inline]
    fn step(self, from: f64, to: f64) -> Self {
        ((self - from) * (1.0 / (to - from))).within(0.0, 1.0).rising(|it| it * it * (3.0 - 2.0 * it))
    }

    /// Rises from 0 at 0, with a slope at first, and levels off at 1 at `to`.
    #[inline]
    fn ease(self, to: f64) -> Self {
        (self * (1.0 / to)).within(0.0, 1.0).rising(|it| it * (2.0 - it))
    }
}

/// One point, or one span.
pub(super) trait Single: Real<Lane = Self> {
    const IS_POINT: bool;

    /// `value`, give or take `slack`, within `range`. A point has no slack.
    fn near(value: f64, slack: f64, range: [f64; 2]) -> Self;
    fn middle(self) -> f64;
    fn radius(self) -> f64;
}

impl Single for f64 {
    const IS_POINT: bool = true;

    #[inline]
    fn near(value: f64, _: f64, _: [f64; 2]) -> Self {
        value
    }

    #[inline]
    fn middle(self) -> f64 {
        self
    }

    #[inline]
    fn radius(self) -> f64 {
        0.0
    }
}

impl Real for f64 {
    type Lane = Self;

    #[inline]
    fn exactly(value: f64) -> Self {
        value
    }

    #[inline]
    fn ends(self) -> [f64; 2] {
        [self; 2]
    }

    #[inline(always)]
    fn each<const I: usize, const O: usize>(
        inputs: [Self; I],
        mut function: impl FnMut([Self; I]) -> [Self; O],
    ) -> [Self; O] {
        function(inputs)
    }

    #[inline]
    fn abs(self) -> Self {
        f64::abs(self)
    }

    #[inline]
    fn rising(self, function: impl Fn(f64) -> f64) -> Self {
        function(self)
    }
}

/// Every number from the first to the second. Rounding is not directed, so whoever takes a result pads it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span(pub f64, pub f64);

impl Span {
    pub fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.min(other.1))
    }

    pub fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.max(other.1))
    }

    pub fn negated(self) -> Self {
        Self(-self.1, -self.0)
    }
}

impl Single for Span {
    const IS_POINT: bool = false;

    fn near(value: f64, slack: f64, [low, high]: [f64; 2]) -> Self {
        Self((value - slack).max(low), (value + slack).min(high))
    }

    fn middle(self) -> f64 {
        (self.0 + self.1) / 2.0
    }

    fn radius(self) -> f64 {
        (self.1 - self.0) / 2.0
    }
}

impl Real for Span {
    type Lane = Self;

    fn exactly(value: f64) -> Self {
        Self(value, value)
    }

    fn ends(self) -> [f64; 2] {
        [self.0, self.1]
    }

    fn each<const I: usize, const O: usize>(
        inputs: [Self; I],
        mut function: impl FnMut([Self; I]) -> [Self; O],
    ) -> [Self; O] {
        function(inputs)
    }

    fn abs(self) -> Self {
        Self(self.0.max(-self.1).max(0.0), self.1.max(-self.0))
    }

    fn rising(self, function: impl Fn(f64) -> f64) -> Self {
        Self(function(self.0), function(self.1))
    }
}

impl Add for Span {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Sub for Span {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.1, self.1 - other.0)
    }
}

impl Mul for Span {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let (low, high): (Self, Self) = (self * other.0, self * other.1);
        Self(low.0.min(high.0), low.1.max(high.1))
    }
}

impl Add<f64> for Span {
    type Output = Self;

    fn add(self, other: f64) -> Self {
        Self(self.0 + other, self.1 + other)
    }
}

impl Sub<f64> for Span {
    type Output = Self;

    fn sub(self, other: f64) -> Self {
        self + -other
    }
}

impl Mul<f64> for Span {
    type Output = Self;

    fn mul(self, other: f64) -> Self {
        if other < 0.0 { Self(self.1 * other, self.0 * other) } else { Self(self.0 * other, self.1 * other) }
    }
}

/// How far a vector can be from its middle.
#[inline]
pub(super) fn reach<T: Single>([x, z]: [T; 2]) -> f64 {
    (x.radius() * x.radius() + z.radius() * z.radius()).sqrt()
}

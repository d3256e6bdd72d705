//! Macros that declare a struct or constant once, for Rust and for GLSL.

use bytemuck::{Pod, Zeroable};

/// A type with the same bytes in GLSL's scalar layout.
pub trait Glsl {
    /// Its name in GLSL.
    fn name() -> String;
}

macro_rules! named {
    ($($rust:ty = $glsl:literal,)+) => {
        $(impl Glsl for $rust {
            fn name() -> String {
                $glsl.to_owned()
            }
        })+
    };
}

named! {
    u32 = "uint",
    f32 = "float",
    [u32; 2] = "uvec2",
    [f32; 2] = "vec2",
    [f32; 3] = "vec3",
    [f32; 4] = "vec4",
    [[f32; 3]; 3] = "mat3",
    [[f32; 4]; 4] = "mat4",
}

/// An array in GLSL, where a plain Rust array is a vector or matrix.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Array<T, const N: usize>(pub [T; N]);

impl<T: Glsl, const N: usize> Glsl for Array<T, N> {
    fn name() -> String {
        format!("{}[{N}]", T::name())
    }
}

/// One shared struct, as the host lays it out.
#[derive(Debug)]
pub struct Layout {
    /// Its name.
    pub name: &'static str,
    /// Its bytes.
    pub size: usize,
    /// The name, GLSL type and offset of each field.
    pub fields: Vec<(&'static str, String, usize)>,
}

macro_rules! structs {
    ($($(#[$doc:meta])* pub struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)+ })+) => {
        $(
            $(#[$doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
            pub struct $name { $($(#[$field_doc])* pub $field: $type,)+ }

            impl $crate::glsl::Glsl for $name {
                fn name() -> String {
                    stringify!($name).to_owned()
                }
            }
        )+

        /// Every shared struct, each after those that it contains.
        pub fn layouts() -> Vec<$crate::glsl::Layout> {
            vec![$($crate::glsl::Layout {
                name: stringify!($name),
                size: size_of::<$name>(),
                fields: vec![$((stringify!($field), <$type as $crate::glsl::Glsl>::name(), std::mem::offset_of!($name, $field))),+],
            }),+]
        }
    };
}
pub(crate) use structs;

macro_rules! constants {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)+) => {
        $($(#[$doc])* pub const $name: u32 = $value;)+

        /// Every shared constant, by name.
        pub const CONSTANTS: &[(&str, u32)] = &[$((stringify!($name), $name)),+];
    };
}
pub(crate) use constants;

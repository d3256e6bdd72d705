//! What a pipeline declares that it takes, and what a command gives it.

use crate::{Buffer, Image, Sampler};

/// Views that one dispatch can serve, each as one layer of its workgroups.
pub const MAX_VIEWS: usize = 16;
/// Buffers that one pipeline can reach by address. Their table is the uniform block at binding 0, a row for each view.
pub const MAX_ADDRESSES: usize = 32;
/// Words of push constants.
pub const MAX_PARAMETERS: usize = 8;

/// How an input reaches a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// As this word of the push constants.
    Parameter(u32),
    /// As a uniform block with this binding number, which holds an element for each view.
    Uniform(u32),
    /// As a storage block with this binding number.
    Storage(u32),
    /// As this column of the table of addresses; 0 for an optional buffer that is absent.
    Address(u32),
    /// As a storage image with this binding number.
    StorageImage(u32),
    /// As a combined image and sampler with this binding number.
    SampledImage(u32),
}

/// What a command does to a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Reads it.
    Read,
    /// Changes it only in ways whose order does not matter: atomics, and writes to the places that they hand out.
    /// Commands that do no more than this need no barrier between them.
    Atomic,
    /// Reads and writes it.
    Write,
}

/// A pipeline's use of one input.
#[derive(Clone, Copy, Debug)]
pub struct Use {
    /// What [`Inputs::get`] is asked for.
    pub input: u32,
    /// For messages.
    pub name: &'static str,
    /// How it reaches the shader.
    pub binding: Binding,
    /// What the shader does to it.
    pub access: Access,
    /// Whether the shader can do without it.
    pub is_optional: bool,
}

/// The value of one input.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// For [`Binding::Parameter`].
    Word(u32),
    /// For [`Binding::Uniform`].
    Bytes(&'a [u8]),
    /// For [`Binding::Storage`] and [`Binding::Address`].
    Buffer(&'a Buffer),
    /// For [`Binding::Address`]: they take its column and those after it.
    Buffers(&'a [&'a Buffer]),
    /// For [`Binding::StorageImage`].
    Image(&'a Image),
    /// For [`Binding::SampledImage`].
    Sampled(&'a Image, &'a Sampler),
}

/// The inputs of one command.
pub trait Inputs {
    /// The value of one of them, if it has that.
    fn get(&self, input: u32) -> Option<Input<'_>>;
}

impl Inputs for () {
    fn get(&self, _: u32) -> Option<Input<'_>> {
        None
    }
}

//! Pipelines, made when an update first needs them, each typed by its kernel.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::marker::PhantomData;

use arrayvec::ArrayVec;
use vgeo_gpu::ash::vk::Format;
use vgeo_gpu::{Buffer, Draw, Gpu, GpuError, Graph, Groups, MAX_VIEWS, Pipeline, Program};
use vgeo_shaders::constants::{DISPATCH_WIDTH, WORKGROUP};
use vgeo_shaders::layout::DispatchArgs;
use vgeo_shaders::{Code, Kernel, Key, SHADERS};

/// A kernel's pipeline. It takes only that kernel's inputs.
pub(crate) struct Compiled<K>(Pipeline, PhantomData<K>);

impl<K: Kernel> Compiled<K> {
    pub fn dispatch(&self, graph: &mut Graph, groups: Groups<'_>, inputs: K::Inputs<'_>) -> Result<(), GpuError> {
        graph.dispatch(&self.0, &inputs, &[()], groups)
    }

    /// One dispatch for several views.
    pub fn dispatch_views<'a>(
        &self,
        graph: &mut Graph,
        groups: Groups<'_>,
        shared: K::Inputs<'_>,
        views: impl Iterator<Item = K::ViewInputs<'a>>,
    ) -> Result<(), GpuError> {
        graph.dispatch(&self.0, &shared, &views.collect::<ArrayVec<_, MAX_VIEWS>>(), groups)
    }

    pub fn draw(&self, graph: &mut Graph, draw: Draw<'_>, inputs: K::Inputs<'_>) -> Result<(), GpuError> {
        graph.draw(&self.0, &inputs, draw)
    }
}

/// Enough workgroups for an invocation for each item.
pub(super) fn over(items: u32) -> Groups<'static> {
    let workgroups = items.div_ceil(WORKGROUP);
    Groups::Direct(workgroups.min(DISPATCH_WIDTH), workgroups.div_ceil(DISPATCH_WIDTH))
}

/// As many workgroups as one entry of a buffer of arguments says.
pub(super) fn indirect(args: &Buffer, index: u32) -> Groups<'_> {
    Groups::Indirect(args, u64::from(index) * size_of::<DispatchArgs>() as u64)
}

/// For the kernels that stride over a list whose length only the GPU knows, and that seldom run.
pub(super) const STRIDING: Groups<'static> = Groups::Direct(128, 1);

/// Arguments that ask for nothing yet.
pub(super) const NO_WORK: DispatchArgs = DispatchArgs { x: 0, y: 1, z: 1, count: 0 };

/// The formats of a graphics pipeline's attachments.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Formats {
    pub colour: Format,
    pub depth: Format,
}

pub(crate) struct Pipelines {
    gpu: Gpu,
    /// What stands in for the embedded shaders, if anything.
    reloaded: Vec<Code>,
    pub reloads: u32,
    made: HashMap<(Key, Formats), Pipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), reloaded: Vec::new(), reloads: 0, made: HashMap::new() }
    }

    pub fn get<K: Kernel>(&mut self, variant: K) -> Result<Compiled<K>, GpuError> {
        self.get_for(variant, Formats::default())
    }

    pub fn get_if<K: Kernel>(&mut self, is_used: bool, variant: K) -> Result<Option<Compiled<K>>, GpuError> {
        is_used.then(|| self.get(variant)).transpose()
    }

    pub fn get_for<K: Kernel>(&mut self, variant: K, formats: Formats) -> Result<Compiled<K>, GpuError> {
        Ok(Compiled(self.untyped(variant.key(), formats)?, PhantomData))
    }

    fn untyped(&mut self, key: Key, formats: Formats) -> Result<Pipeline, GpuError> {
        let room = match self.made.entry((key, formats)) {
            Entry::Occupied(made) => return Ok(made.get().clone()),
            Entry::Vacant(room) => room,
        };
        let code = self.reloaded.get(key.shader).cloned().unwrap_or_else(|| SHADERS[key.shader].code());
        let program = Program {
            label: &key.to_string(),
            stages: &code.stages,
            uses: &code.uses,
            constants: &key.constants,
            colour: formats.colour,
            depth: formats.depth,
        };
        Ok(room.insert(Pipeline::new(&self.gpu, &program)?).clone())
    }

    pub fn made(&self) -> impl Iterator<Item = (Key, &Pipeline)> {
        self.made.iter().map(|((key, _), pipeline)| (*key, pipeline))
    }

    /// The same pipelines from other code.
    #[cfg(feature = "reload")]
    pub fn remade(&self, reloaded: Vec<Code>) -> Result<Self, GpuError> {
        let mut remade = Self { reloaded, reloads: self.reloads + 1, ..Self::new(&self.gpu) };
        self.made.keys().try_for_each(|&(key, formats)| remade.untyped(key, formats).map(drop))?;
        Ok(remade)
    }
}

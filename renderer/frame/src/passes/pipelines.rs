//! Pipelines, each typed by its kernel. An update asks for those that it needs, and then compiles the new ones together.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;

use arrayvec::ArrayVec;
use vgeo_gpu::ash::vk::Format;
use vgeo_gpu::{Buffer, Draw, Gpu, GpuError, Graph, Groups, MAX_VIEWS, Pipeline, Program};
use vgeo_shaders::constants::{DISPATCH_WIDTH, WORKGROUP};
use vgeo_shaders::layout::DispatchArgs;
use vgeo_shaders::{Code, Kernel, Key, SHADERS};

/// Drivers' compilers recurse deeply, and expect as much as a main thread has.
const COMPILER_STACK: usize = 16 << 20;

/// A kernel's pipeline. It takes only that kernel's inputs.
pub(crate) struct Compiled<K>(Arc<OnceLock<Pipeline>>, PhantomData<K>);

impl<K: Kernel> Compiled<K> {
    fn pipeline(&self) -> &Pipeline {
        self.0.get().expect("the update compiled all that it asked for")
    }

    pub fn dispatch(&self, graph: &mut Graph, groups: Groups<'_>, inputs: K::Inputs<'_>) -> Result<(), GpuError> {
        graph.dispatch(self.pipeline(), &inputs, &[()], groups)
    }

    /// One dispatch for several views.
    pub fn dispatch_views<'a>(
        &self,
        graph: &mut Graph,
        groups: Groups<'_>,
        shared: K::Inputs<'_>,
        views: impl Iterator<Item = K::ViewInputs<'a>>,
    ) -> Result<(), GpuError> {
        graph.dispatch(self.pipeline(), &shared, &views.collect::<ArrayVec<_, MAX_VIEWS>>(), groups)
    }

    pub fn draw(&self, graph: &mut Graph, draw: Draw<'_>, inputs: K::Inputs<'_>) -> Result<(), GpuError> {
        graph.draw(self.pipeline(), &inputs, draw)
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
    asked: HashMap<(Key, Formats), Arc<OnceLock<Pipeline>>>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), reloaded: Vec::new(), reloads: 0, asked: HashMap::new() }
    }

    /// It can be used after [`Self::compile`].
    pub fn get<K: Kernel>(&mut self, variant: K) -> Compiled<K> {
        self.get_for(variant, Formats::default())
    }

    pub fn get_if<K: Kernel>(&mut self, is_used: bool, variant: K) -> Option<Compiled<K>> {
        is_used.then(|| self.get(variant))
    }

    pub fn get_for<K: Kernel>(&mut self, variant: K, formats: Formats) -> Compiled<K> {
        Compiled(self.asked.entry((variant.key(), formats)).or_default().clone(), PhantomData)
    }

    /// Compiles those that are new, on all cores. They are threads of its own, since a build may be filling rayon's.
    pub fn compile(&mut self) -> Result<(), GpuError> {
        let mut new: Vec<_> = self.asked.iter().filter(|(_, pipeline)| pipeline.get().is_none()).collect();
        if new.is_empty() {
            return Ok(());
        }
        // The largest go first, so that none is left to run alone at the end.
        new.sort_by_cached_key(|((key, _), _)| self.code(key).stages.iter().map(|it| it.1.len()).sum::<usize>());
        let (threads, new) = (thread::available_parallelism().map_or(1, usize::from).min(new.len()), Mutex::new(new));
        let next = || new.lock().ok()?.pop();
        let work = || {
            std::iter::from_fn(next)
                .try_for_each(|((key, formats), to)| self.make(key, *formats).map(|it| _ = to.set(it)))
        };
        let compiled = thread::scope(|scope| {
            let spawn = |_| thread::Builder::new().stack_size(COMPILER_STACK).spawn_scoped(scope, work);
            let workers: Vec<_> =
                (0..threads).map(spawn).collect::<Result<_, _>>().expect("the system can start a thread");
            workers.into_iter().try_for_each(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        // One that the driver refuses must not stop the views that do without it.
        self.asked.retain(|_, pipeline| pipeline.get().is_some());
        compiled
    }

    fn code(&self, key: &Key) -> Code {
        self.reloaded.get(key.shader).cloned().unwrap_or_else(|| SHADERS[key.shader].code())
    }

    fn make(&self, key: &Key, Formats { colour, depth }: Formats) -> Result<Pipeline, GpuError> {
        let (Code { stages, uses, .. }, label) = (&self.code(key), &key.to_string());
        Pipeline::new(&self.gpu, &Program { label, stages, uses, constants: &key.constants, colour, depth })
    }

    pub fn made(&self) -> impl Iterator<Item = (Key, &Pipeline)> {
        self.asked.iter().filter_map(|((key, _), pipeline)| Some((*key, pipeline.get()?)))
    }

    /// The same pipelines from other code.
    #[cfg(feature = "reload")]
    pub fn remade(&self, reloaded: Vec<Code>) -> Result<Self, GpuError> {
        let asked = self.asked.keys().map(|&key| (key, Arc::default())).collect();
        let mut remade = Self { gpu: self.gpu.clone(), reloaded, reloads: self.reloads + 1, asked };
        remade.compile().map(|()| remade)
    }
}

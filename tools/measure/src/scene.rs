//! All that is open: a world, and what a scene file keeps beside it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use glam::{DAffine3, DVec3};
use vgeo_container::{Container, Location};
use vgeo_frame::Section;
use vgeo_scene::{Annotations, Model, PartEdit, Preset, SceneFile, Sections, Settings, Survey, Terrain, World};
use vgeo_scene::{Camera, CameraPath, MAX_INSTANCES, ModelId, NamedCamera, Object, ObjectId, Overrides, SceneError};
use vgeo_terrain::is_raster_path;

use crate::mosaic::{joins, position_on_map};
use crate::source::{identity, is_mesh, open_within};
use crate::{Loaded, MeasureError, Panorama, WAITING, Watcher, open_source, terrain};

struct Source {
    identity: PathBuf,
    /// Or why it is missing.
    model: Result<ModelId, String>,
}

/// A world with its cameras, paths and settings, opened from any inputs and saved as a scene file.
#[derive(Default)]
pub struct Scene {
    /// What there is to draw.
    pub world: World,
    /// Its cameras, whose names differ.
    pub cameras: Vec<NamedCamera>,
    /// Flights through those cameras.
    pub paths: Vec<CameraPath>,
    /// Its measurements, whose pins hold the [index](ObjectId::index) of an object, and its sections.
    pub annotations: Annotations,
    /// The defaults, with what its files set.
    pub settings: Settings,
    /// Other settings that it keeps, by name.
    pub presets: BTreeMap<String, Preset>,
    /// The scene file that it was last saved to, or opened from if that was its only input.
    pub file: Option<PathBuf>,
    sources: BTreeMap<String, Source>,
    /// Why tiles could not be sewn.
    unsewn: Vec<String>,
    /// The environment that it names, if that would not open.
    missing_panorama: Option<Panorama>,
}

impl Scene {
    /// Opens containers, URLs, meshes, scenes, terrain and `demo` as one scene. A mesh is built into the user's cache on
    /// first use, and so are copies of tiles that meet without cracks. An input that cannot be read is an error; a source
    /// of a scene that cannot be read is only [missing](Self::missing).
    pub fn open(inputs: &[impl AsRef<str>], watcher: Watcher<'_>) -> Result<Self, MeasureError> {
        Self::of(Loaded::open(inputs, |source| open_source(source, watcher))?.sewn(watcher)?)
    }

    /// [`Self::open`], where no wait for a server is longer than `timeout`.
    #[doc(hidden)]
    pub fn open_within(
        inputs: &[Location],
        timeout: Option<Duration>,
        watcher: Watcher<'_>,
    ) -> Result<Self, MeasureError> {
        let inputs: Vec<&str> = inputs.iter().map(Location::expose_secrets).collect();
        Self::of(Loaded::open(&inputs, |source| open_within(source, timeout, watcher))?.sewn(watcher)?)
    }

    /// A scene of nothing else.
    #[doc(hidden)]
    pub fn of(mut loaded: Loaded) -> Result<Self, MeasureError> {
        let mut scene = Self { file: loaded.file.take(), ..Self::default() };
        scene.add(loaded)?;
        Ok(scene)
    }

    /// Adds inputs, and returns their objects. After an error it has added none of them.
    ///
    /// Cameras and paths whose names are taken get a number. Layers, presets, scene overrides and sections that are set stay,
    /// and settings that an input changes replace those here.
    #[doc(hidden)]
    pub fn add(&mut self, mut loaded: Loaded) -> Result<Vec<ObjectId>, MeasureError> {
        self.check_room(&loaded)?;
        let defaults = self.default_settings();
        let mut open = Vec::new();
        for (source, model) in std::mem::take(&mut loaded.sources) {
            match model {
                Ok(model) => open.push((source, model)),
                Err(_) if self.model_of(&source).is_some() => {}
                Err(why) => {
                    _ = self.sources.insert(source.clone(), Source { identity: identity(&source), model: Err(why) })
                }
            }
        }
        self.set_sources(open)?;
        let mut added: Vec<ObjectId> = Vec::new();
        let input_defaults: Vec<_> =
            loaded.inputs.iter().map(|(_, file)| Settings::defaults_for(&file.objects)).collect();
        let mut annotations = self.annotations.clone();
        for (input, file) in &mut loaded.inputs {
            let first = added.len();
            for (nth, object) in std::mem::take(&mut file.objects).into_iter().enumerate() {
                let model: Option<ModelId> = self.model_of(&object.source);
                let is_terrain: bool = model.and_then(|model| self.world.kind(model)?.terrain()).is_some();
                let terrain: Option<Survey> = object.terrain.or(is_terrain.then(Survey::default));
                let bare = model.filter(|_| is_raster_path(Path::new(input))).and_then(|model| self.world.kind(model));
                let placed = bare.map_or(Ok(None), |model| position_on_map(&self.world, model));
                let placed = placed.map_err(|other| MeasureError::OtherMap { input: input.clone(), other });
                match placed.and_then(|position| {
                    let position = position.unwrap_or(object.position);
                    let added = self.world.add(Object { model, terrain, position, ..object });
                    added.map_err(|cause| refused(input, file, nth, cause))
                }) {
                    Ok(id) => added.push(id),
                    Err(cause) => {
                        added.into_iter().for_each(|id| _ = self.world.remove(id));
                        return Err(cause);
                    }
                }
            }
            annotations.append(std::mem::take(&mut file.annotations), |nth| Some(added.get(first + nth)?.index()));
        }
        self.annotations = annotations;
        self.set_sources(joins(&self.world))?;
        loaded.panorama.into_iter().for_each(|panorama| self.set_panorama(panorama));
        self.unsewn.append(&mut loaded.warnings);
        self.settings = self.default_settings().with_choices(&self.settings, &defaults);
        for ((_, file), defaults) in loaded.inputs.into_iter().zip(input_defaults) {
            self.settings = self.settings.with_choices(&file.settings, &defaults);
            self.merge(file);
        }
        Ok(added)
    }

    /// Its environment, even one that is missing.
    #[doc(hidden)]
    pub fn panorama(&self) -> Option<Panorama> {
        self.world.environment().cloned().map(Panorama::from).or_else(|| self.missing_panorama.clone())
    }

    /// Gives it another.
    #[doc(hidden)]
    pub fn set_panorama(&mut self, panorama: Panorama) {
        self.world.set_environment(panorama.light.clone().ok());
        self.missing_panorama = panorama.light.is_err().then_some(panorama);
    }

    /// Its settings if nobody chose any.
    pub fn default_settings(&self) -> Settings {
        Settings::defaults_for(self.world.objects().map(|(_, object)| object))
    }

    /// Gives sources their models, as when their files have changed or have come back. Their objects follow.
    fn set_sources(&mut self, models: impl IntoIterator<Item = (String, Model)>) -> Result<(), MeasureError> {
        let refused =
            |source: &str, cause: SceneError| MeasureError::Refused { place: Location::new(source).to_string(), cause };
        let open = self.sources.iter().filter_map(|(name, known)| Some((known.identity.clone(), self.model_of(name)?)));
        let (mut of_files, mut renewed) = (open.collect::<BTreeMap<_, _>>(), BTreeMap::new());
        let mut set = |(source, new): (String, Model)| {
            let identity = identity(&source);
            // The old container may no longer be readable even where the new one holds the same, so it always goes.
            let model = match self.model_of(&source).or(of_files.get(&identity).copied()) {
                Some(old) if self.world.kind(old) == Some(&new) => old,
                Some(old) => {
                    let model = self.world.replace_model(old, new).map_err(|cause| refused(&source, cause))?;
                    *renewed.entry(old).or_insert(model)
                }
                None => self.world.add_model(new),
            };
            of_files.insert(identity.clone(), model);
            self.sources.insert(source, Source { identity, model: Ok(model) });
            Ok(())
        };
        // The modes' colours follow the order of the models, which must not follow where their files lie.
        let mut models: Vec<_> = models.into_iter().collect();
        models.sort_by_key(|(_, model)| model.content_hash());
        let outcome = models.into_iter().try_for_each(&mut set);
        for model in self.sources.values_mut().filter_map(|known| known.model.as_mut().ok()) {
            while let Some(&new) = renewed.get(model) {
                *model = new;
            }
        }
        let waiting = self.world.objects().filter(|(_, object)| object.model.is_none());
        let found =
            waiting.filter_map(|(id, it)| Some((id, Object { model: Some(self.model_of(&it.source)?), ..it.clone() })));
        for (id, object) in found.collect::<Vec<_>>() {
            let source = object.source.clone();
            self.world.replace(id, object).map_err(|cause| refused(&source, cause))?;
        }
        outcome
    }

    /// The model that a source now has.
    fn model_of(&self, source: &str) -> Option<ModelId> {
        self.sources.get(source)?.model.as_ref().ok().copied().filter(|&model| self.world.kind(model).is_some())
    }

    /// Every source that has been opened, with its model or the sentence that says why it is missing.
    #[doc(hidden)]
    pub fn sources(&self) -> impl Iterator<Item = (&str, Result<ModelId, &str>)> {
        self.sources
            .iter()
            .map(|(name, source)| (name.as_str(), source.model.as_ref().copied().map_err(String::as_str)))
    }

    /// A sentence for each source that is missing.
    pub fn missing(&self) -> Vec<String> {
        let causes = self.sources().filter_map(|(_, model)| model.err()).filter(|&why| why != WAITING);
        let unlit = self.panorama().and_then(|it| it.light.err());
        let unlit = unlit.map(|why| format!("the environment is missing, so shade.lighting lights the scene: {why}"));
        causes.map(|why| format!("a source is missing, and its objects are not drawn: {why}")).chain(unlit).collect()
    }

    /// Why each source, and each model of a recipe, is missing that a picture would show. Hidden objects lack nothing.
    #[doc(hidden)]
    pub fn lacking(&self) -> Vec<String> {
        let shown = self.world.objects().filter(|&(id, _)| !self.world.rules(id).hidden);
        let shown: BTreeSet<&str> = shown.map(|(_, object)| object.source.as_str()).collect();
        let causes = self.sources().filter(|(source, _)| shown.contains(source)).flat_map(|(_, model)| match model {
            Ok(model) => self.world.kind(model).and_then(Model::terrain).map(|it| it.missing()).unwrap_or_default(),
            Err(why) => vec![why.to_owned()],
        });
        causes.chain(self.panorama().and_then(|it| it.light.err())).collect()
    }

    /// Each container that is open, and each that a recipe scatters, by its source.
    pub(crate) fn containers(&self) -> BTreeMap<String, Arc<Container>> {
        let each = self.sources().flat_map(|(source, model)| match model.ok().and_then(|it| self.world.kind(it)) {
            Some(Model::Container(container)) => vec![(source.to_owned(), container.clone())],
            Some(Model::Terrain(terrain)) => terrain::scattered(source, terrain),
            _ => Vec::new(),
        });
        each.collect()
    }

    /// [`Self::missing`], and a sentence for each thing that the build of a mesh, or a terrain, warned of.
    pub fn warnings(&self) -> Vec<String> {
        let containers = self.containers();
        let meshes = containers.iter().filter(|(source, _)| is_mesh(source));
        let warnings =
            meshes.flat_map(|(source, built)| built.summary().warnings.iter().map(move |it| format!("{source}: {it}")));
        self.missing()
            .into_iter()
            .chain(self.unsewn.clone())
            .chain(warnings)
            .chain(self.part_warnings())
            .chain(self.material_warnings())
            .chain(self.terrain_warnings())
            .collect()
    }

    fn part_warnings(&self) -> impl Iterator<Item = String> {
        self.world.objects().filter_map(|(_, object)| {
            let container = self.world.model(object.model?)?;
            let mut lost = object.parts.iter().filter(|edit| edit.part_in(container).is_none());
            let (PartEdit { name, nth, .. }, others) = (lost.next()?, lost.count());
            let number = if *nth > 1 { format!(" number {nth}") } else { String::new() };
            let others = if others > 0 { format!(", nor {others} more that the scene names") } else { String::new() };
            Some(format!("{} has no part '{}'{number}{others}", Location::new(&object.source), name.escape_debug()))
        })
    }

    fn material_warnings(&self) -> impl Iterator<Item = String> {
        self.world.objects().filter_map(|(_, object)| {
            let container = self.world.model(object.model?)?;
            let lost = object.materials.iter().find(|edit| edit.material_in(container).is_none())?;
            Some(format!("{} has no material '{}'", Location::new(&object.source), lost.name.escape_debug()))
        })
    }

    /// A sentence for each terrain, which says what it is.
    #[doc(hidden)]
    pub fn describe_terrains(&self) -> Vec<String> {
        self.terrains()
            .map(|(object, terrain, survey)| format!("'{}' is {}", object.name, terrain.describe(&survey)))
            .collect()
    }

    fn terrain_warnings(&self) -> Vec<String> {
        let each = self.terrains().flat_map(|(object, terrain, survey)| {
            let blocked = object.edits.iter().flat_map(|edits| terrain.blocked_routes(edits, [DVec3::MIN, DVec3::MAX]));
            terrain.warnings(&survey).into_iter().chain(blocked).map(|warning| format!("{}: {warning}", object.source))
        });
        let recipes = self.terrains().filter(|(object, terrain, _)| !object.hidden && terrain.is_recipe());
        let overlap: &str =
            "a recipe has no bounds, so those of this scene run through each other, and seas of one level flicker";
        each.chain((recipes.count() > 1).then(|| overlap.to_owned())).collect()
    }

    fn terrains(&self) -> impl Iterator<Item = (&Object, &Terrain, Survey)> {
        let objects = self.world.objects().map(|(_, object)| object);
        objects.filter_map(|object| Some((object, &**self.world.kind(object.model?)?.terrain()?, object.terrain?)))
    }

    /// The camera of this name.
    pub fn camera(&self, name: &str) -> Result<Camera, MeasureError> {
        let known = || self.cameras.iter().map(|named| named.name.as_str()).collect::<Vec<&str>>();
        let found: Option<&NamedCamera> = self.cameras.iter().find(|named| named.name == name);
        found.map(|named| named.camera).ok_or_else(|| MeasureError::unknown_name("camera", name, &known()))
    }

    /// The path of this name.
    pub fn path(&self, name: &str) -> Result<&CameraPath, MeasureError> {
        let known = || self.paths.iter().map(|path| path.name.as_str()).collect::<Vec<&str>>();
        self.paths
            .iter()
            .find(|path| path.name == name)
            .ok_or_else(|| MeasureError::unknown_name("path", name, &known()))
    }

    /// The settings of the preset of this name.
    pub fn preset(&self, name: &str) -> Result<Settings, MeasureError> {
        let known = || self.presets.keys().map(String::as_str).collect::<Vec<_>>();
        let preset = self.presets.get(name).ok_or_else(|| MeasureError::unknown_name("preset", name, &known()))?;
        Ok(preset.over(self.default_settings()))
    }

    /// Moves and turns all its objects as one.
    #[doc(hidden)]
    pub fn carry(&mut self, by: DAffine3) -> Result<(), MeasureError> {
        for (id, mut object) in self.world.objects().map(|(id, it)| (id, it.clone())).collect::<Vec<_>>() {
            let place = object.name.clone();
            let moved = object.carry(by).and_then(|()| self.world.replace(id, object));
            moved.map_err(|cause| MeasureError::Refused { place, cause })?;
        }
        Ok(())
    }

    /// The objects of this name, at least one.
    pub fn objects_named(&self, name: &str) -> Result<Vec<ObjectId>, MeasureError> {
        let named =
            || self.world.objects().map(|(id, object)| (id, object.name.as_str())).filter(|(_, it)| !it.is_empty());
        let found: Vec<ObjectId> = named().filter(|&(_, known)| known == name).map(|(id, _)| id).collect();
        if found.is_empty() {
            return Err(MeasureError::unknown_name("object", name, &named().map(|(_, it)| it).collect::<Vec<&str>>()));
        }
        Ok(found)
    }

    /// The same scene at the same time, sharing its containers, for another renderer or thread.
    /// Its objects keep their order, and are numbered afresh from 0.
    #[doc(hidden)]
    pub fn duplicate(&self) -> Result<Self, MeasureError> {
        self.duplicate_only(|_| true)
    }

    /// [`Self::duplicate`] with some of the objects, and only their sources.
    pub(crate) fn duplicate_only(&self, keeps: impl Fn(&Object) -> bool) -> Result<Self, MeasureError> {
        let mut file: SceneFile = self.to_file();
        let mut kept = self.world.objects().map(|(_, object)| keeps(object));
        file.objects.retain(|_| kept.next() == Some(true));
        let indices = self.world.objects().filter(|(_, object)| keeps(object)).map(|(id, _)| id.index());
        file.annotations = self.annotations.among(indices);
        let source = |((_, object), saved): ((ObjectId, &Object), &Object)| {
            let why = || self.sources.get(&saved.source).and_then(|source| source.model.clone().err());
            let container = object.model.and_then(|model| self.world.kind(model));
            (
                saved.source.clone(),
                container.cloned().ok_or_else(|| why().unwrap_or_else(|| Location::new(&saved.source).to_string())),
            )
        };
        let sources = self.world.objects().filter(|(_, object)| keeps(object)).zip(&file.objects).map(source).collect();
        let mut copy: Self = Self::of(Loaded {
            inputs: vec![("the scene".into(), file)],
            sources,
            file: self.file.clone(),
            warnings: Vec::new(),
            panorama: self.panorama(),
        })?;
        copy.world.set_time(self.world.time());
        Ok(copy)
    }

    /// A copy of all that a scene file keeps, missing objects included, which another thread can save.
    pub fn to_file(&self) -> SceneFile {
        let (cameras, paths) = (self.cameras.clone(), self.paths.clone());
        let environment = self.panorama().map(|panorama| panorama.source);
        let annotations = self.annotations.among(self.world.objects().map(|(id, _)| id.index()));
        SceneFile {
            cameras,
            paths,
            annotations,
            environment,
            settings: self.settings,
            presets: self.presets.clone(),
            ..SceneFile::of_world(&self.world)
        }
    }

    /// Writes a scene file, through a temporary one, and remembers it as [`Self::file`].
    pub fn save(&mut self, path: &Path) -> Result<(), MeasureError> {
        self.to_file().save(path)?;
        self.file = std::path::absolute(path).ok();
        Ok(())
    }

    /// Refuses too many instances before any is made.
    fn check_room(&self, loaded: &Loaded) -> Result<(), MeasureError> {
        let mut total: u128 = self.world.instance_count().into();
        for (input, file) in &loaded.inputs {
            for (nth, object) in file.objects.iter().enumerate() {
                total += loaded.sources[&object.source].as_ref().map_or(0, |open| object.instances_in(open));
                if total > u128::from(MAX_INSTANCES) {
                    return Err(refused(input, file, nth, SceneError::TooManyInstances(total)));
                }
            }
        }
        Ok(())
    }

    fn merge(&mut self, file: SceneFile) {
        const CHECKED: &str = "a scene file's values were checked when it was read";
        for (name, layer) in file.layers {
            if !self.world.layers().contains_key(&name) {
                self.world.set_layer(&name, Some(layer)).expect(CHECKED);
            }
        }
        if *self.world.scene_overrides() == Overrides::default() && file.overrides != Overrides::default() {
            self.world.set_scene_overrides(file.overrides).expect(CHECKED);
        }
        file.presets.into_iter().for_each(|(name, preset)| _ = self.presets.entry(name).or_insert(preset));
        let mut taken: Taken = self.cameras.iter().map(|named| (named.name.clone(), 1)).collect();
        let mut renamed: BTreeMap<String, String> = BTreeMap::new();
        for NamedCamera { name: old, camera } in file.cameras {
            let name: String = take_name(&old, &mut taken);
            renamed.insert(old, name.clone());
            self.cameras.push(NamedCamera { name, camera });
        }
        taken = self.paths.iter().map(|path| (path.name.clone(), 1)).collect();
        for path in file.paths {
            let cameras: Vec<String> = path.cameras.iter().map(|name| renamed[name].clone()).collect();
            self.paths.push(CameraPath { name: take_name(&path.name, &mut taken), cameras, ..path });
        }
    }
}

/// A scene's sections as a view takes them.
pub fn planes_of(sections: &Sections) -> Vec<Section> {
    sections.all().map(|plane| Section { point: plane.point, normal: plane.normal }).collect()
}

/// Names, each with the last number that was tried after it.
type Taken = BTreeMap<String, u64>;

fn take_name(wanted: &str, taken: &mut Taken) -> String {
    let mut name = wanted.to_owned();
    while taken.contains_key(&name) {
        name = format!("{wanted} {}", taken.entry(wanted.into()).and_modify(|number| *number += 1).or_default());
    }
    taken.insert(name.clone(), 1);
    name
}

fn refused(input: &str, file: &SceneFile, nth: usize, cause: SceneError) -> MeasureError {
    let place: String = file.object_lines.get(nth).map_or(input.to_owned(), |line| format!("{input}, line {line}"));
    MeasureError::Refused { place, cause }
}

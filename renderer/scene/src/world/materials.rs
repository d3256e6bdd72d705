//! Other values for the materials of a model.

use vgeo_container::{Container, Material};

use super::error::require;
use super::{Object, SceneError};

/// What an object changes about one material of its model. Each value is multiplied by the material's map, if it has one.
#[derive(Clone, Debug, PartialEq)]
pub struct MaterialEdit {
    /// The material's name, which may be empty.
    pub name: String,
    /// Which of the materials with that name, from 1.
    pub nth: u32,
    /// Linear red, green and blue.
    pub base_colour: Option<[f32; 3]>,
    /// It counts only in a material that is masked or blended.
    pub alpha: Option<f32>,
    /// From 0 to 1.
    pub metallic: Option<f32>,
    /// From 0 to 1.
    pub roughness: Option<f32>,
    /// Linear light that it gives off.
    pub emissive: Option<[f32; 3]>,
}

impl Default for MaterialEdit {
    fn default() -> Self {
        Self {
            name: String::new(),
            nth: 1,
            base_colour: None,
            alpha: None,
            metallic: None,
            roughness: None,
            emissive: None,
        }
    }
}

impl MaterialEdit {
    /// An edit of this material that changes nothing yet.
    pub fn of(container: &Container, material: usize) -> Self {
        let (all, name) = (&container.materials()[..=material], &container.materials()[material].name);
        Self { name: name.clone(), nth: all.iter().filter(|it| it.name == *name).count() as u32, ..Self::default() }
    }

    /// The index of its material, if the model has that.
    pub fn material_in(&self, container: &Container) -> Option<usize> {
        let mut named = container.materials().iter().enumerate().filter(|(_, it)| it.name == self.name);
        named.nth(self.nth.checked_sub(1)? as usize).map(|(index, _)| index)
    }

    /// A material with its values.
    pub fn over(&self, own: &Material) -> Material {
        let [colour @ .., alpha] = own.base_colour;
        let [red, green, blue] = self.base_colour.unwrap_or(colour);
        Material {
            base_colour: [red, green, blue, self.alpha.unwrap_or(alpha)],
            metallic: self.metallic.unwrap_or(own.metallic),
            roughness: self.roughness.unwrap_or(own.roughness),
            emissive: self.emissive.unwrap_or(own.emissive),
            ..own.clone()
        }
    }

    /// The same edit with no values.
    pub fn cleared(&self) -> Self {
        Self { name: self.name.clone(), nth: self.nth, ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<(), SceneError> {
        require(self.nth >= 1, "nth", "must be at least 1")?;
        let is_share = |value: &f32| (0.0..=1.0).contains(value);
        require(self.base_colour.iter().flatten().all(is_share), "base_colour", "must be from 0 to 1")?;
        for (value, key) in [(self.alpha, "alpha"), (self.metallic, "metallic"), (self.roughness, "roughness")] {
            require(value.iter().all(is_share), key, "must be from 0 to 1")?;
        }
        let is_light = self.emissive.iter().flatten().all(|value| (0.0..=1e4).contains(value));
        require(is_light, "emissive", "must be from 0 to 10000")
    }
}

impl Object {
    /// What it changes about a material of its model, which may be nothing.
    pub fn material(&self, container: &Container, material: usize) -> MaterialEdit {
        let idle = MaterialEdit::of(container, material);
        self.materials.iter().rfind(|edit| edit.cleared() == idle).cloned().unwrap_or(idle)
    }

    /// Replaces what it changes about one material.
    pub fn set_material(&mut self, edit: MaterialEdit) {
        let idle = edit.cleared();
        self.materials.retain(|other| other.cleared() != idle);
        self.materials.extend((edit != idle).then_some(edit));
    }
}

//! Carries out commands.

use std::sync::Arc;

use vgeo_container::Container;

use super::Editor;
use crate::command::Command;
use crate::document::{Document, Key};
use crate::inspect::{Inspection, Subject};
use crate::render::Ask;
use crate::state::Severity;

impl Editor {
    pub fn run(&mut self, command: Command) {
        self.context.request_repaint();
        match command {
            Command::Edit(label, edit) => _ = self.edit(&label, edit),
            Command::View(change) => change(&mut self.state.viewing),
            Command::Act(action) if action.is_enabled(&self.state) => self.perform(action),
            Command::Act(_) => {}
            Command::Open(inputs) | Command::Add(inputs) if inputs.is_empty() => {}
            Command::Open(inputs) => self.open(inputs, None),
            Command::Add(inputs) => self.add(inputs),
            Command::Save(next) => self.save(next),
            Command::SaveAs(path, next) => self.save_as(path, None, next),
            Command::Replace(found, next) => self.save_as(found.path.clone(), Some(found), next),
            Command::Reload(opened) => self.take_reloaded(&opened),
            Command::Refuse(why) => self.state.say(Severity::Error, why),
            Command::Proceed(next) => self.proceed(next),
            Command::Dialog(dialog) => self.show_dialog(dialog),
            Command::Type(text) => self.state.typed = text,
            Command::Browse => self.browse(),
            Command::Recover(orphan) => self.open(vec![orphan.scene.to_string_lossy().into_owned()], Some(orphan)),
            Command::DiscardRecovery(orphan) => self.disk.push(move || orphan.discard()),
            Command::Pick { half, at, extend } => self.renderer.ask(Ask::Pick { half, at, extend }),
            Command::Inspect(subject) => self.inspect(subject),
            Command::Plan(change) => change(&mut self.state.plan),
            Command::Measure(job) => self.measure(job),
            Command::Validate(container) => self.validate(container),
            Command::Resize(sizes) => self.state.sizes = sizes,
            Command::Reveal(pane) => self.dock.reveal(pane),
            Command::DismissBanner => self.state.banner = None,
        }
    }

    /// Makes an edit unless its result could not be drawn or saved, and selects the objects that it adds.
    pub(super) fn edit(&mut self, label: &str, edit: impl FnOnce(&mut Document)) -> bool {
        let before: Arc<Document> = self.state.document().clone();
        let mut after: Document = Document::clone(&before);
        edit(&mut after);
        if after.objects.len() != before.objects.len() {
            after.follow_defaults();
        }
        if let Err(why) = after.check(&before, &self.state.sources) {
            self.state.say(Severity::Error, format!("{label} was refused: {why}"));
            return false;
        }
        if after != *before {
            let added = before.objects.next_key().0..after.objects.next_key().0;
            let dragging: bool = self.context.input(|input| input.pointer.any_down());
            self.state.history.push(label, Arc::new(after), dragging);
            if !added.is_empty() {
                let viewing = &mut self.state.viewing;
                viewing.isolated.iter_mut().for_each(|shown| Arc::make_mut(shown).extend(added.clone().map(Key)));
                viewing.select(added.map(Key));
            }
            self.forget_what_is_gone(&before);
        }
        true
    }

    /// Drops whatever pointed at something that `before` had and the document now lacks.
    pub(super) fn forget_what_is_gone(&mut self, before: &Document) {
        let now: Arc<Document> = self.state.document().clone();
        let viewing = &mut self.state.viewing;
        if now.objects.len() < before.objects.len() {
            Arc::make_mut(&mut viewing.selection).retain(|&key| now.objects.get(key).is_some());
            viewing.isolated.take_if(|shown| shown.iter().all(|&key| now.objects.get(key).is_none()));
        }
        viewing.selected_camera.take_if(|_| now.cameras.len() < before.cameras.len());
        viewing.playhead.take_if(|_| now.paths.len() < before.paths.len());
    }

    pub(super) fn inspect(&mut self, subject: Option<Subject>) {
        let Some(subject) = subject.filter(|_| !self.state.sources.has_previews()) else {
            self.state.inspection = None;
            return;
        };
        self.spawn(
            move || Inspection::read(subject),
            |editor, read| match read {
                Ok(inspection) => editor.state.inspection = inspection.map(Arc::new),
                Err(error) => editor.state.say(Severity::Error, error.to_string()),
            },
        );
    }

    fn validate(&mut self, container: Arc<Container>) {
        let (subject, validations) = (Arc::downgrade(&container), &mut self.state.validations);
        validations.retain(|(other, _)| other.strong_count() > 0 && !other.ptr_eq(&subject));
        validations.push((subject.clone(), None));
        let findings = move || match container.validate() {
            Ok(defects) => defects.iter().map(ToString::to_string).collect(),
            Err(error) => vec![error.to_string()],
        };
        self.spawn(findings, move |editor, findings| {
            if let Some((_, result)) = editor.state.validations.iter_mut().find(|(other, _)| other.ptr_eq(&subject)) {
                *result = Some(findings);
            }
        });
    }
}

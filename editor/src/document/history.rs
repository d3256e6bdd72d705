//! Undoing and redoing.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Document;

const MOST_STEPS: usize = 1000;

struct Step {
    label: String,
    /// What taking this step, in either direction, brings back.
    document: Arc<Document>,
}

/// The document, and the ones before and after it.
#[derive(Default)]
pub struct History {
    present: Arc<Document>,
    past: VecDeque<Step>,
    future: Vec<Step>,
    /// The last step is a drag that still goes on.
    dragging: bool,
    /// A drag was taken back, and its button is still down.
    is_cancelled: bool,
}

impl History {
    pub fn new(present: Arc<Document>) -> Self {
        Self { present, ..Self::default() }
    }

    pub fn present(&self) -> &Arc<Document> {
        &self.present
    }

    /// Makes a document the present one. All the edits of one label in one drag are one step.
    pub fn push(&mut self, label: &str, document: Arc<Document>, dragging: bool) {
        if self.is_cancelled {
            return;
        }
        let before: Arc<Document> = std::mem::replace(&mut self.present, document);
        if !(self.dragging && self.undo_label() == Some(label)) {
            self.past.push_back(Step { label: label.to_owned(), document: before });
        }
        if self.past.len() > MOST_STEPS {
            self.past.pop_front();
        }
        self.future.clear();
        self.dragging = dragging;
    }

    pub fn end_drag(&mut self) {
        (self.dragging, self.is_cancelled) = (false, false);
    }

    /// Takes back the drag that is under way, and ignores the rest of it. Says whether there was one.
    pub fn cancel_drag(&mut self) -> bool {
        let Some(step) = self.past.pop_back_if(|_| self.dragging) else { return false };
        (self.present, self.dragging, self.is_cancelled) = (step.document, false, true);
        true
    }

    pub fn undo_label(&self) -> Option<&str> {
        self.past.back().map(|step| step.label.as_str())
    }

    pub fn redo_label(&self) -> Option<&str> {
        self.future.last().map(|step| step.label.as_str())
    }

    pub fn undo(&mut self) {
        if let Some(step) = self.past.pop_back().map(|step| self.exchange(step)) {
            self.future.push(step);
        }
    }

    pub fn redo(&mut self) {
        if let Some(step) = self.future.pop().map(|step| self.exchange(step)) {
            self.past.push_back(step);
        }
    }

    fn exchange(&mut self, Step { label, document }: Step) -> Step {
        self.dragging = false;
        Step { label, document: std::mem::replace(&mut self.present, document) }
    }
}

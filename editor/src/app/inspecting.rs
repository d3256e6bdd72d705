//! Reads of a container that a panel asks for.

use std::sync::{Arc, Weak};

use vgeo_container::Container;

use super::jobs::{Jobs, Message};
use crate::inspect::{Inspection, Subject};
use crate::state::{Severity, State};

pub fn inspect(state: &mut State, jobs: &mut Jobs, subject: Option<Subject>) {
    let Some(subject) = subject.filter(|_| !state.sources.has_previews()) else { return state.inspection = None };
    jobs.spawn(move || {
        Some(match Inspection::read(subject) {
            Ok(inspection) => Message::Inspected(inspection.map(Arc::new)),
            Err(error) => Message::Say(Severity::Error, error.to_string()),
        })
    });
}

pub fn validate(state: &mut State, jobs: &mut Jobs, container: Arc<Container>) {
    let subject = Arc::downgrade(&container);
    state.validations.retain(|(other, _)| other.strong_count() > 0 && !other.ptr_eq(&subject));
    state.validations.push((subject.clone(), None));
    jobs.spawn(move || {
        let findings = match container.validate() {
            Ok(defects) => defects.iter().map(ToString::to_string).collect(),
            Err(error) => vec![error.to_string()],
        };
        Some(Message::Validated(subject, findings))
    });
}

pub fn validated(state: &mut State, subject: &Weak<Container>, findings: Vec<String>) {
    if let Some((_, result)) = state.validations.iter_mut().find(|(other, _)| other.ptr_eq(subject)) {
        *result = Some(findings);
    }
}

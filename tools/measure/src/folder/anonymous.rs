//! Takes the names of local folders out of sentences that are saved.

use std::path::{Path, is_separator};

use serde_json::Value;

/// What may stand before a path.
const OPENERS: [char; 4] = [' ', '\'', '"', '('];

/// Rewrites every list under the key `warnings`, at any depth.
pub(super) fn warnings(json: &mut Value) {
    for warning in json.get_mut("warnings").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Value::String(text) = warning {
            *text = sentence(text);
        }
    }
    match json {
        Value::Array(items) => items.iter_mut().for_each(warnings),
        Value::Object(keys) => keys.values_mut().for_each(warnings),
        _ => {}
    }
}

/// The parts between colons, but for those in the name of a folder.
fn clauses(text: &str) -> Vec<&str> {
    let (mut clauses, mut start) = (Vec::new(), 0);
    for (colon, _) in text.match_indices(": ") {
        let words = text[start..colon].match_indices(OPENERS).map(|(at, _)| start + at + 1);
        let is_folder =
            |end: usize| [start].into_iter().chain(words).any(|at| Path::new(&text[at..colon + end]).is_dir());
        if !text[colon..].find(is_separator).is_some_and(is_folder) {
            clauses.push(&text[start..colon]);
            start = colon + ": ".len();
        }
    }
    clauses.push(&text[start..]);
    clauses
}

/// A message names a file either just before a colon, as it was typed, or by its whole path. A folder's name may hold
/// spaces, so all from the start of a path to the last separator of its clause goes.
fn sentence(text: &str) -> String {
    let clauses = clauses(text);
    let shortened = clauses.iter().enumerate().map(|(nth, &clause)| {
        let Some(end) = clause.rfind(is_separator) else { return clause.to_owned() };
        let words = clause[..end].match_indices(OPENERS).map(|(at, _)| at + 1);
        let whole = [0].into_iter().chain(words).find(|&at| Path::new(&clause[at..]).has_root());
        let is_subject = nth + 1 < clauses.len() && !clause.contains("://");
        match whole.filter(|&at| at == 0 || !clause[..at].contains(is_separator)).or(is_subject.then_some(0)).or(whole)
        {
            Some(start) => format!("{}{}", &clause[..start], &clause[end + 1..]),
            None => clause.to_owned(),
        }
    });
    shortened.collect::<Vec<_>>().join(": ")
}

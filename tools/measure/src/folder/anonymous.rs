//! Takes the names of local folders out of sentences that are saved.

use std::path::{Path, is_separator};

use serde_json::Value;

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

/// A message names a file either just before a colon, as it was typed, or by its whole path. A folder's name may hold
/// spaces, so all from the start of a path to the last separator of its clause goes.
fn sentence(text: &str) -> String {
    let clauses: Vec<&str> = text.split(": ").collect();
    let shortened = clauses.iter().enumerate().map(|(nth, &clause)| {
        let Some(end) = clause.rfind(is_separator) else { return clause.to_owned() };
        let words = clause[..end].match_indices([' ', '\'', '"', '(']).map(|(at, _)| at + 1);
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

//! What a command has to say, and how the process ends. Nothing else writes to standard output.

use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};
use vgeo_measure::without_secrets;

use crate::text::plain;

/// The result of a command that ran to its end.
pub struct Outcome {
    /// An object, for `--json`.
    json: Value,
    /// The same, for people.
    text: String,
    /// The check that failed, if one did.
    failure: Option<String>,
}

impl Outcome {
    pub fn new(json: Value, text: String) -> Self {
        Self { json, text, failure: None }
    }

    /// The result is still printed, and then the first failure, with exit status 1.
    pub fn failing(self, failure: Option<String>) -> Self {
        Self { failure: self.failure.or(failure), ..self }
    }
}

/// Arguments that are wrong whatever the input holds: exit status 2.
#[derive(Debug)]
pub struct WrongCall(String);

impl WrongCall {
    pub fn new(why: impl ToString) -> Self {
        Self(why.to_string())
    }
}

impl fmt::Display for WrongCall {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for WrongCall {}

/// Gives a warning, unless it has been given already.
pub fn warn(sentence: &str) {
    static GIVEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if GIVEN.lock().unwrap_or_else(PoisonError::into_inner).insert(sentence.to_owned()) {
        say("warning", sentence);
    }
}

fn say(kind: &str, sentence: &str) {
    // With standard error closed there is no one left to tell.
    _ = writeln!(io::stderr(), "{kind}: {}", plain(&without_secrets(sentence)));
}

/// Prints a command's result or error, and gives the exit status.
pub fn finish(result: anyhow::Result<Outcome>, as_json: bool) -> ExitCode {
    let wrong_call: bool = result.as_ref().is_err_and(|error| error.is::<WrongCall>());
    let Outcome { mut json, text, mut failure } =
        result.unwrap_or_else(|error| Outcome::new(json!({}), String::new()).failing(Some(error.to_string())));
    if let Some(failure) = &failure {
        json["error"] = without_secrets(failure).into();
    }
    let printed: String = if as_json && !wrong_call { format!("{json:#}\n") } else { text };
    let mut out = io::stdout().lock();
    // A reader that has had enough, as `head` soon has, is no fault.
    if let Err(cause) = out.write_all(printed.as_bytes()).and_then(|()| out.flush())
        && cause.kind() != ErrorKind::BrokenPipe
    {
        failure.get_or_insert(format!("standard output cannot be written: {cause}"));
    }
    failure.map_or(ExitCode::SUCCESS, |failure| {
        say("error", &failure);
        ExitCode::from(if wrong_call { 2 } else { 1 })
    })
}

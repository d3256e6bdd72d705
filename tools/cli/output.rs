//! What a command has to say, and how the process ends. Nothing else writes to standard output.

use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};
use vgeo_container::Location;

use crate::text::plain;

/// Those that have been given.
static WARNINGS: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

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

    /// Adds to the JSON's `warnings` each that has been given and that it lacks.
    pub fn with_warnings(mut self) -> Self {
        let mut listed = self.json["warnings"].as_array().cloned().unwrap_or_default();
        let mut lacking = warnings().clone();
        listed.iter().filter_map(Value::as_str).for_each(|known| _ = lacking.remove(known));
        listed.extend(lacking.into_iter().map(Value::from));
        self.json["warnings"] = listed.into();
        self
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

fn warnings() -> MutexGuard<'static, BTreeSet<String>> {
    WARNINGS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives a warning, unless it has been given already.
pub fn warn(sentence: &str) {
    if warnings().insert(sentence.to_owned()) {
        say("warning", sentence);
    }
}

/// A URL that was typed where none belongs is no [`Location`], and a message may quote it.
fn without_secrets(message: &str) -> String {
    let arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    let mut secrets = Vec::new();
    for argument in arguments {
        // It may follow a flag or a key, as in --url=… or --set=KEY=….
        let name = argument.split([':', '/', '?']).next().unwrap_or_default();
        secrets.push(Location::new(&argument[name.rfind('=').map_or(0, |at| at + 1)..]));
    }
    secrets.retain(Location::has_secrets);
    secrets.sort_by_key(|url| std::cmp::Reverse(url.expose_secrets().len()));
    secrets.iter().fold(message.to_owned(), |message, url| message.replace(url.expose_secrets().trim(), url.public()))
}

/// Prints what clap has to say, which is help or a wrong call, and ends the process.
pub fn refuse_arguments(error: &clap::Error) -> ! {
    let message = error.to_string();
    let safe = without_secrets(&message);
    if safe == message {
        error.exit();
    }
    _ = write!(io::stderr(), "{safe}");
    std::process::exit(error.exit_code())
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

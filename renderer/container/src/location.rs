//! What a user typed to name an input. A URL's secrets stay inside it.

use std::convert::Infallible;
use std::fmt;
use std::net::IpAddr;
use std::path::Path;
use std::str::FromStr;

const SLASHES: [char; 2] = ['/', '\\'];
/// Stands for a part of a mistyped URL in which secrets cannot be told from the rest.
const HIDDEN: &str = "…";

/// A path, a built-in name or a URL.
///
/// `Display` and `Debug` leave out a URL's user, password, query and fragment, however it was mistyped, and it has no
/// other way to be printed or serialised than [`expose_secrets`](Self::expose_secrets). Comparisons use the whole text.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    whole: String,
    /// What may be shown of a URL. Nothing for a path.
    public_url: Option<String>,
}

impl Location {
    /// Takes any text.
    pub fn new(text: impl Into<String>) -> Self {
        let whole = text.into();
        Self { public_url: is_url(&whole).then(|| Parts::of(&whole).public()), whole }
    }

    /// Whether it is a URL, or was meant as one. Only a well-formed http(s) URL opens.
    pub fn is_url(&self) -> bool {
        self.public_url.is_some()
    }

    /// The path or the built-in name, unless it is a URL.
    pub fn as_path(&self) -> Option<&Path> {
        (!self.is_url()).then(|| Path::new(&self.whole))
    }

    /// What may be shown and saved: all of a path, and a URL without its secrets.
    pub fn public(&self) -> &str {
        self.public_url.as_deref().unwrap_or(&self.whole)
    }

    /// Whether [`public`](Self::public) leaves anything out.
    pub fn has_secrets(&self) -> bool {
        self.public().trim() != self.whole.trim()
    }

    /// The whole text. It is for the server that it names, and for files that their owner alone can read.
    pub fn expose_secrets(&self) -> &str {
        &self.whole
    }

    /// Whether a URL parser would take a part of the user or password for the host, and send it to a name server.
    #[cfg(feature = "http")]
    pub(crate) fn has_unescaped_credentials(&self) -> bool {
        Parts::of(&self.whole).late_at_sign().is_some()
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.public().fmt(f)
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.public().fmt(f)
    }
}

impl From<&str> for Location {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<&String> for Location {
    fn from(text: &String) -> Self {
        Self::new(text)
    }
}

impl From<String> for Location {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl FromStr for Location {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self::new(text))
    }
}

/// Whether text is a URL or was meant as one, as [`Location::is_url`] says. Apart from `http://` and `https://`, the
/// name of a file that exists is a path, whatever it looks like.
pub fn is_url(text: &str) -> bool {
    let parts @ Parts { scheme, rest, .. } = Parts::of(text);
    let authority = parts.host_and_port();
    if scheme.eq_ignore_ascii_case("http://") || scheme.eq_ignore_ascii_case("https://") {
        return true;
    }
    let is_rooted = rest.starts_with(['/', '\\', '.']) || rest.get(1..).is_some_and(|after| after.starts_with(":/"));
    let has_password = rest.split_once('@').is_some_and(|(before, _)| {
        before.split(SLASHES).next().is_some_and(|first| first.contains(':') && first.len() > "C:".len())
    });
    let is_host = host_of(authority).is_some_and(|host| host != authority || is_address(host) || is_domain(host));
    let path = without_query(rest);
    let has_query = path.len() < rest.len() && !rest[path.len()..].starts_with(['#', ' ']);
    // The end of a URL, copied by itself.
    let is_tail = has_query && path.to_ascii_lowercase().ends_with(".vgeo");
    let only_slashes = scheme.chars().all(|letter| letter == '/');
    (!only_slashes || is_tail || !is_rooted && (has_password || is_host && path.contains('/') && has_query))
        && Path::new(text).symlink_metadata().is_err()
}

/// A URL as its writer meant it. A URL parser is no help here: it refuses or misreads just those that leak.
#[derive(Clone, Copy)]
struct Parts<'a> {
    /// All that comes before the user or the host, such as `https://`.
    scheme: &'a str,
    rest: &'a str,
    /// The start of `rest` that a parser takes for the user, the password, the host and the port.
    authority: &'a str,
}

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Self {
        let text = text.trim();
        let (scheme, rest) = text.split_at(scheme_length(text));
        Self { scheme, rest, authority: rest.split(['/', '\\', '?', '#']).next().unwrap_or(rest) }
    }

    fn host_and_port(&self) -> &'a str {
        self.authority.rsplit('@').next().unwrap_or_default()
    }

    /// Where the `@` is that ends a user or a password with an unescaped `/`, `?` or `#` in it. An `@` may also belong
    /// to a path or a query, so this goes by which of the two sides looks more like a host.
    fn late_at_sign(&self) -> Option<usize> {
        let mut signs = self.rest.match_indices('@').map(|(at, _)| at).filter(|&at| at > self.authority.len());
        let Some(first) = host_of(self.host_and_port()) else { return signs.next_back() };
        let has_password = self.authority.contains([':', '@']);
        let ends_credentials = |&at: &usize| {
            let (before, after) = (&self.rest[..at], &self.rest[at + 1..]);
            let is_in_query =
                before.split_once('?').is_some_and(|(path, query)| path.contains('/') && query.contains('='));
            let second = after.split_once(SLASHES).and_then(|(authority, _)| host_of(authority));
            second.filter(|_| !is_in_query && !is_address(first)).is_some_and(|second| {
                let is_host = is_address(second) || is_domain(second);
                if is_domain(first) { has_password && is_host } else { has_password || is_host }
            })
        };
        signs.rfind(ends_credentials)
    }

    fn public(&self) -> String {
        let after_authority = &self.rest[self.authority.len()..];
        let shown = match self.late_at_sign().map(|at| (&self.rest[..at], &self.rest[at + 1..])) {
            Some((before, after)) if before.contains(['?', '#']) && (before.contains('=') || !after.contains('/')) => {
                HIDDEN.to_owned()
            }
            Some((_, after)) => without_query(after).to_owned(),
            None if self.scheme.is_empty() && !self.rest.contains(['@', ':']) => without_query(self.rest).to_owned(),
            None if host_of(self.host_and_port()).is_some() || self.authority.is_empty() => {
                format!("{}{}", self.host_and_port(), without_query(after_authority))
            }
            None => format!("{HIDDEN}{}", without_query(after_authority)),
        };
        format!("{}{shown}", self.scheme)
    }
}

/// The length of `https://`, or of a slip for it such as `"https://`, `htps:/`, `https//`, `https: //` or `http:`.
fn scheme_length(text: &str) -> usize {
    let named = text.trim_start_matches(|letter: char| !letter.is_ascii_alphanumeric() && !"/\\.".contains(letter));
    let after_name = named.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || "+-".contains(letter));
    let name = &named[..named.len() - after_name.len()];
    let rest = after_name.trim_start_matches([':', ';', '/', '\\', ' ']);
    let marks = &after_name[..after_name.len() - rest.len()];
    let is_http = name.eq_ignore_ascii_case("http") || name.eq_ignore_ascii_case("https");
    let (colon, slashes) = (marks.contains([':', ';']), marks.matches(SLASHES).count());
    // One letter is a drive. With one slash, another name may be a user whose password starts with a slash.
    if is_http && (colon || slashes > 1) || name.len() > 1 && colon && slashes > 1 || name.is_empty() && marks == "//" {
        return text.len() - rest.len();
    }
    // Something was pasted in front of it.
    text.find("://").filter(|&at| at > 1 && !text[..at].contains(['@', '?', '#', ':'])).map_or(0, |at| at + "://".len())
}

/// The host of `host` or `host:port`. Nothing if it is neither, since it may then hold a password.
fn host_of(text: &str) -> Option<&str> {
    let host = match text.rsplit_once(':') {
        Some((host, port)) if !text.ends_with(']') => port.parse::<u16>().is_ok().then_some(host)?,
        _ => text,
    };
    let is_name = !host.is_empty() && host.chars().all(|letter| letter.is_alphanumeric() || "-._".contains(letter));
    (is_name || is_address(host)).then_some(host)
}

fn is_address(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost") || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}

fn is_domain(host: &str) -> bool {
    host.rsplit_once('.').is_some_and(|(_, last)| last.len() > 1 && last.chars().all(char::is_alphabetic))
}

/// Also cuts off parameters that follow the file's name after `&`, `;` or a space, as when the `?` was lost or escaped.
fn without_query(text: &str) -> &str {
    let path = text.split(['?', '#']).next().unwrap_or(text);
    let path = &path[..path.to_ascii_lowercase().find("%3f").unwrap_or(path.len())];
    let starts_parameter = |&at: &usize| path[at..].split('/').next().is_some_and(|rest| rest.contains('='));
    &path[..path.match_indices(['&', ';', ' ']).map(|(at, _)| at).find(starts_parameter).unwrap_or(path.len())]
}

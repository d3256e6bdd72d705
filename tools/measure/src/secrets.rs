//! Keeping a URL's signature or password out of what is saved and shown.

use vgeo_container::is_url;

/// A source with none of a URL's user, password, query and fragment. A path stays as it is.
pub(crate) fn public(source: &str) -> String {
    let Some((scheme, rest)) = source.split_once("://").filter(|_| is_url(source)) else { return source.to_owned() };
    let rest: &str = rest.split(['?', '#']).next().unwrap_or(rest);
    let (authority, path): (&str, &str) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    format!("{scheme}://{}{path}", authority.rsplit('@').next().unwrap_or(authority))
}

/// A message in which no URL has its user, password or query.
pub fn without_secrets(message: &str) -> String {
    let words = message.split(' ').map(|word| {
        let bare: &str = word.trim_end_matches([':', ',', ';']);
        public(bare) + &word[bare.len()..]
    });
    words.collect::<Vec<String>>().join(" ")
}

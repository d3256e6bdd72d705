//! One request for a range, through its redirects. No error from here quotes a URL.

use std::error::Error;
use std::ops::Range;

use reqwest::header::{ACCEPT_ENCODING, LOCATION, RANGE};
use reqwest::{Client, Response, Url};

use super::client::proxy_variable;
use crate::{Location, SourceError};

const MAX_REDIRECTS: usize = 20;

pub(super) fn parse(location: &Location) -> Result<Url, SourceError> {
    let refusal = |cause: &str| Err(SourceError::Failed(cause.into()));
    match Url::parse(location.expose_secrets()) {
        Ok(url) if !is_http(&url) => refusal("only a URL that starts with http:// or https:// can be opened"),
        _ if location.has_unescaped_credentials() => {
            refusal("the URL is ambiguous: write /, ? and # in a password as %2F, %3F and %23, and @ in a path as %40")
        }
        Ok(url) => Ok(url),
        Err(cause) => refusal(&format!("this is no file, and not a URL such as https://host/model.vgeo ({cause})")),
    }
}

fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// The client's own redirects drop the credentials only for the step to another host, and send them again if that
/// host redirects to itself. Here each step is a new request, with the credentials that are in its own URL.
pub(super) async fn follow(client: Client, first: Url, range: Range<u64>) -> Result<Response, SourceError> {
    let mut url = first.clone();
    for _ in 0..=MAX_REDIRECTS {
        let request = client.get(url.clone()).header(RANGE, format!("bytes={}-{}", range.start, range.end - 1));
        let response = request.header(ACCEPT_ENCODING, "identity").send().await.map_err(explain)?;
        let target = response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
        let Some(target) = target else { return Ok(response) };
        url = (url.join(&String::from_utf8_lossy(target.as_bytes())).ok().filter(is_http))
            .ok_or_else(|| SourceError::Failed("the server redirects to something that is no http(s) URL".into()))?;
        if url.username().is_empty() && url.password().is_none() && is_same_server(&first, &url) {
            _ = url.set_username(first.username()).and_then(|()| url.set_password(first.password()));
        }
    }
    Err(SourceError::Failed(format!("the server redirects more than {MAX_REDIRECTS} times")))
}

/// The same origin, or the step from http to https on the usual ports.
fn is_same_server(first: &Url, next: &Url) -> bool {
    let is_upgrade = next.scheme() == "https" && first.port().or(next.port()).is_none();
    first.origin() == next.origin() || is_upgrade && first.host() == next.host()
}

pub(super) fn explain(error: reqwest::Error) -> SourceError {
    let proxy = error.url().filter(|_| error.is_connect()).and_then(|url| proxy_variable(url.scheme()));
    let proxy = proxy.map_or(String::new(), |(name, _)| format!("; note that {name} is set"));
    let error = error.without_url();
    let mut cause: &(dyn Error + 'static) = &error;
    while let Some(deeper) = beneath(cause) {
        cause = deeper;
    }
    match cause.downcast_ref() {
        Some(rustls::Error::InvalidCertificate(rustls::CertificateError::UnknownIssuer)) => SourceError::Failed(
            "the server's certificate is from an unknown authority: add that to the system's store, or name its file \
             in SSL_CERT_FILE"
                .into(),
        ),
        Some(cause) => SourceError::Failed(format!("the secure connection failed: {cause}")),
        None if error.is_builder() => SourceError::Failed(format!("the request cannot be made: {cause}")),
        None => SourceError::Unavailable(format!("the connection failed: {cause}{proxy}")),
    }
}

/// The `source` of an `io::Error` skips the error that it wraps.
fn beneath<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    match error.downcast_ref::<std::io::Error>() {
        Some(error) => error.get_ref().map(|wrapped| wrapped as _),
        None => error.source(),
    }
}

//! The process's one HTTP client: its thread, its proxies and the authorities that it trusts.

use std::sync::{Arc, LazyLock, mpsc};

use reqwest::redirect::Policy;
use reqwest::{Client, NoProxy, Proxy};
use rustls::ClientConfig;
use rustls_platform_verifier::Verifier;
use tokio::runtime::{Builder, Handle};

use crate::SourceError;

/// Idle connections that are kept: one for each of the most workers that a renderer is likely to run.
const KEPT_CONNECTIONS: usize = 32;

static RUNNING: LazyLock<Result<(Client, Handle), String>> = LazyLock::new(start);

/// Does `work` on the client's thread and waits for it, so that the caller may be inside a runtime of its own.
pub(super) fn run<T, Work>(work: impl FnOnce(Client) -> Work) -> Result<T, SourceError>
where
    T: Send + 'static,
    Work: Future<Output = Result<T, SourceError>> + Send + 'static,
{
    let (client, runtime) = RUNNING.as_ref().map_err(|why| SourceError::Failed(why.clone()))?;
    let (work, (send, receive)) = (work(client.clone()), mpsc::channel());
    runtime.spawn(async move { _ = send.send(work.await) });
    receive.recv().unwrap_or_else(|_| Err(SourceError::Failed("the HTTP client stopped".into())))
}

fn start() -> Result<(Client, Handle), String> {
    let failed = |cause: &dyn std::error::Error| format!("the HTTP client cannot start: {cause}");
    let builder = Client::builder()
        .user_agent(concat!("vgeo/", env!("CARGO_PKG_VERSION")))
        .pool_max_idle_per_host(KEPT_CONNECTIONS)
        .tls_backend_preconfigured(tls().map_err(|cause| failed(&cause))?)
        // `request::follow` says why.
        .redirect(Policy::none())
        .no_proxy();
    let client = proxies()?.into_iter().fold(builder, |builder, proxy| builder.proxy(proxy));
    let client = client.build().map_err(|cause| failed(&cause))?;
    let runtime = Builder::new_current_thread().enable_all().build().map_err(|cause| failed(&cause))?;
    let handle = runtime.handle().clone();
    let thread = std::thread::Builder::new().name("http".into());
    thread.spawn(move || runtime.block_on(std::future::pending::<()>())).map_err(|cause| failed(&cause))?;
    Ok((client, handle))
}

/// Trusts the system's authorities, and Mozilla's for a machine that has no store. Windows always has one.
fn tls() -> Result<ClientConfig, rustls::Error> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds in a fraction of the time")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let bundled = webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().cloned();
    let verifier = match cfg!(windows) {
        true => Verifier::new(provider.clone())?,
        false => Verifier::new_with_extra_roots(bundled, provider.clone())?,
    };
    let config = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    Ok(config.dangerous().with_custom_certificate_verifier(Arc::new(verifier)).with_no_client_auth())
}

/// The variables are curl's, in curl's order. It ignores `HTTP_PROXY`, which a request to a CGI program can set.
pub(super) fn proxy_variable(scheme: &str) -> Option<(&'static str, String)> {
    let own: &[&str] = if scheme == "https" { &["https_proxy", "HTTPS_PROXY"] } else { &["http_proxy"] };
    first_set(own).or_else(|| first_set(&["all_proxy", "ALL_PROXY"]))
}

fn proxies() -> Result<Vec<Proxy>, String> {
    let exceptions = first_set(&["no_proxy", "NO_PROXY"]).map_or(String::new(), |(_, list)| list.to_lowercase());
    let exceptions: Vec<&str> = exceptions.split([',', ' ', '\t']).filter(|host| !host.is_empty()).collect();
    if exceptions.contains(&"*") {
        return Ok(Vec::new());
    }
    let exceptions: Vec<&str> = exceptions.iter().map(|host| host.trim_matches(['*', '.'])).collect();
    let http = proxy_variable("http").map(|(name, url)| (name, Proxy::http(url)));
    let https = proxy_variable("https");
    let named = http.into_iter().chain(https.map(|(name, url)| (name, Proxy::https(url))));
    named
        .map(|(name, proxy)| match proxy {
            Ok(proxy) => Ok(proxy.no_proxy(NoProxy::from_string(&exceptions.join(",")))),
            // The value may hold a password.
            Err(_) => Err(format!("{name} is not a proxy's URL, such as http://host:3128")),
        })
        .collect()
}

fn first_set(names: &[&'static str]) -> Option<(&'static str, String)> {
    let mut values = names.iter().filter_map(|&name| Some((name, std::env::var(name).ok()?.trim().to_owned())));
    values.find(|(_, value)| !value.is_empty())
}

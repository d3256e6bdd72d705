//! Proxies and authorities. They come from the environment, so each case opens its URL in a process of its own.

use std::io::{self, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::process::Command;
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use tempfile::TempDir;
use vgeo_container::Container;

use super::server::{Reply, Request, Server, listen};

const URL: &str = "VGEO_TEST_URL";

/// What opening `url` says with these variables and no others.
fn open_with(url: &str, variables: &[(&str, &str)]) -> String {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "http::environment::open_the_url_in_the_environment", "--ignored", "--nocapture"]);
    let output = command.env_clear().env(URL, url).envs(variables.iter().copied()).output().unwrap();
    String::from_utf8(output.stderr).unwrap().trim().to_owned()
}

#[test]
#[ignore = "the other tests here run it"]
fn open_the_url_in_the_environment() {
    let Ok(url) = std::env::var(URL) else { return };
    match Container::open(&url).and_then(|container| container.validate()) {
        Ok(defects) => eprintln!("{}", if defects.is_empty() { "opened" } else { "damaged" }),
        Err(error) => eprintln!("{error}"),
    }
}

/// An https server, whose certificate is for 127.0.0.1 and from an authority of its own.
struct Secure {
    address: SocketAddr,
    folder: TempDir,
}

impl Secure {
    fn new() -> Self {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, "A private authority");
        let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
        let key = KeyPair::generate().unwrap();
        let certificate = CertificateParams::new(["127.0.0.1".into()]).unwrap().signed_by(&key, &authority).unwrap();
        #[allow(deprecated, reason = "it is the provider that the client is built with")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
        let config = config.with_no_client_auth();
        let config = config.with_single_cert(vec![certificate.into()], key.serialize_der().try_into().unwrap());
        let config = Arc::new(config.unwrap());
        let address = listen(move |socket| {
            let mut stream = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
            let request = Request::read(&mut stream);
            if request.0.is_empty() { Ok(()) } else { request.served().send(&mut stream) }
        });
        let folder = TempDir::new().unwrap();
        std::fs::write(folder.path().join("authority.pem"), authority.pem()).unwrap();
        Self { address, folder }
    }

    fn url(&self) -> String {
        format!("https://{}/model.vgeo", self.address)
    }

    fn authority(&self) -> String {
        self.folder.path().join("authority.pem").display().to_string()
    }
}

/// Answers a GET itself, and tunnels a CONNECT to `secure`, whatever host it names.
fn proxy(secure: SocketAddr) -> Server {
    Server::talking(move |_, request, mut client| {
        if !request.0[0].starts_with("CONNECT") {
            return request.served().send(&mut client);
        }
        let server = TcpStream::connect(secure)?;
        client.write_all(b"HTTP/1.1 200 -\r\n\r\n")?;
        std::thread::scope(|scope| {
            scope.spawn(|| io::copy(&mut &client, &mut &server));
            io::copy(&mut &server, &mut &client).and_then(|_| client.shutdown(Shutdown::Write))
        })
    })
}

#[test]
#[cfg(target_os = "linux")]
fn a_private_authority_is_trusted_once_it_is_in_the_store() {
    let (secure, other) = (Secure::new(), Secure::new());
    let (url, file) = (secure.url(), secure.authority());
    assert_eq!(open_with(&url, &[("SSL_CERT_FILE", &file)]), "opened");
    assert_eq!(open_with(&url, &[("SSL_CERT_DIR", secure.folder.path().to_str().unwrap())]), "opened");
    assert!(open_with(&url, &[]).contains("unknown authority: add that to the system's store"));
    assert!(open_with(&url, &[("SSL_CERT_FILE", &other.authority())]).contains("certificate"));
    let misnamed = open_with(&url.replace("127.0.0.1", "localhost"), &[("SSL_CERT_FILE", &file)]);
    assert!(misnamed.contains("not valid for name"), "{misnamed}");
}

#[test]
fn plain_http_needs_no_store() {
    let server = Server::new(|_, request| request.served());
    assert_eq!(open_with(&server.url(), &[("SSL_CERT_FILE", "/no/such/file")]), "opened");
}

#[test]
#[cfg(target_os = "linux")]
fn each_scheme_takes_the_proxy_that_curl_would() {
    let (plain, secure) = (Server::new(|_, request| request.served()), Secure::new());
    // The variables that name the first proxy and the second; whether http and https go by the first.
    for (first, second, expected) in [
        ("http_proxy", "UNUSED", [true, false]),
        ("https_proxy", "UNUSED", [false, true]),
        ("HTTP_PROXY", "UNUSED", [false, false]),
        ("HTTPS_PROXY", "UNUSED", [false, true]),
        ("ALL_PROXY", "UNUSED", [true, true]),
        ("https_proxy", "HTTPS_PROXY", [false, true]),
        ("http_proxy", "all_proxy", [true, false]),
    ] {
        let asked = [format!("GET {} HTTP/1.1", plain.url()), format!("CONNECT {} HTTP/1.1", secure.address)];
        for ((url, asked), expected) in [plain.url(), secure.url()].iter().zip(asked).zip(expected) {
            let proxies = [(); 2].map(|()| proxy(secure.address));
            let (one, two) = (format!("http://{}", proxies[0].address), proxies[1].address.to_string());
            let variables = [(first, &*one), (second, &two), ("SSL_CERT_FILE", &secure.authority())];
            assert_eq!(open_with(url, &variables), "opened");
            let seen = proxies[0].requests();
            assert!(seen.is_empty() != expected && seen.iter().all(|seen| seen.0[0] == asked), "{first}: {seen:?}");
        }
    }
}

#[test]
fn no_proxy_may_hold_spaces() {
    let server = Server::new(|_, request| request.served());
    for (host, list, is_direct) in [
        ("127.0.0.1", "a.invalid, 127.0.0.1 ,b.invalid", true),
        ("127.0.0.1", "a.invalid 127.0.0.1", true),
        ("127.0.0.1", " * ", true),
        ("127.0.0.1", "127.0.0.0/8", true),
        ("localhost", "a.invalid , .LocalHost", true),
        ("localhost", "a.invalid, host,", false),
        ("127.0.0.1", " ", false),
    ] {
        let proxy = Server::new(|_, request| request.served());
        let variables = [("http_proxy", &*proxy.address.to_string()), ("no_proxy", list)];
        assert_eq!(open_with(&server.url().replace("127.0.0.1", host), &variables), "opened");
        assert_eq!(proxy.requests().is_empty(), is_direct, "{host} with {list:?}");
    }
}

#[test]
fn a_proxys_password_goes_to_the_proxy_alone() {
    let server = Server::new(|_, request| request.served());
    let direct = server.url().replace("127.0.0.1", "localhost");
    // `printf 'ann:SECRET@' | base64`
    let proxy = Server::new(move |_, request| match request.header("proxy-authorization") {
        Some("Basic YW5uOlNFQ1JFVEA=") => Reply::new(307, &[]).with("Location", &direct),
        _ => Reply::new(407, &[]),
    });
    let open = |password: &str| {
        let url = format!("http://ann:{password}@{}", proxy.address);
        open_with(&server.url(), &[("http_proxy", &url), ("no_proxy", "localhost")])
    };
    assert_eq!(open("SECRET%40"), "opened");
    assert!(server.requests().iter().all(|request| request.header("proxy-authorization").is_none()));
    for (password, cause) in [("SECRET", "the proxy's URL needs"), ("SECRET/x", "http_proxy is not")] {
        let said = open(password);
        assert!(said.contains(cause) && !said.contains("SECRET"), "{said}");
    }
}

#[test]
fn a_proxy_that_refuses_the_tunnel_is_named() {
    let proxy = Server::new(|_, _| Reply::new(403, &[]));
    let variable = format!("http://ann:SECRET@{}", proxy.address);
    let said = open_with(&Secure::new().url(), &[("HTTPS_PROXY", &variable)]);
    assert!(said.contains("HTTPS_PROXY is set") && !said.contains("SECRET"), "{said}");
}

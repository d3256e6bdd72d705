//! What is sent of a URL, and to whom.

use vgeo_container::{Container, PageId};

use super::server::{Ending, Reply, Request, Server, assert_reads_as_the_file};

/// `printf 'ann:p@ss/w rd' | base64`
const BASIC: &str = "Basic YW5uOnBAc3MvdyByZA==";
const CREDENTIALS: &str = "ann:p%40ss%2Fw%20rd";

fn redirect(target: &str) -> Reply {
    Reply::new(302, &[]).with("Location", target)
}

#[test]
fn a_password_is_decoded_and_a_space_is_encoded() {
    let server = Server::new(|_, request| match (request.header("authorization"), request.target()) {
        (Some(BASIC), "/my%20model.vgeo?sig=a%2Bb") => request.served(),
        _ => Reply::new(401, &[]),
    });
    let host = server.address;
    for url in [
        format!("http://{CREDENTIALS}@{host}/my%20model.vgeo?sig=a%2Bb"),
        format!(" HTTP://ann:p@ss%2Fw rd@{host}/my model.vgeo?sig=a%2Bb#part\n"),
    ] {
        assert_reads_as_the_file(Container::open(&url));
    }
}

#[test]
fn a_redirect_on_one_server_keeps_the_password_and_may_hold_a_space() {
    let server = Server::new(|_, request| match (request.header("authorization"), request.target()) {
        (Some(BASIC), "/model.vgeo") => redirect("new place/é.vgeo"),
        (Some(BASIC), "/new%20place/%C3%A9.vgeo") => {
            redirect(&format!("http://{}/a b", request.header("host").unwrap()))
        }
        (Some(BASIC), "/a%20b") => request.served(),
        _ => Reply::new(401, &[]),
    });
    assert_reads_as_the_file(Container::open(&format!("http://{CREDENTIALS}@{}/model.vgeo", server.address)));
}

#[test]
fn a_redirect_hands_no_secret_to_another_server_even_at_its_second_step() {
    let other =
        Server::new(|_, request| if request.target() == "/first" { redirect("/second") } else { request.served() });
    let port = other.address.port();
    for target in ["http://127.0.0.1", "http://localhost", "//127.0.0.1"] {
        let server = Server::new(move |_, _| redirect(&format!("{target}:{port}/first")));
        assert_reads_as_the_file(Container::open(&format!("http://{CREDENTIALS}@{}/m?sig=SECRET", server.address)));
        assert_eq!(server.requests()[0].header("authorization"), Some(BASIC));
    }
    for request in other.requests() {
        assert!(request.header("authorization").is_none() && !request.0.concat().contains("SECRET"), "{request:?}");
    }
}

#[test]
fn no_error_and_no_name_holds_a_secret() {
    let faults: [fn(&Request) -> Reply; 7] = [
        |_| Reply::new(401, b"SECRET"),
        |request| request.served().ending(Ending::HangUp),
        |request| redirect(request.target()),
        |_| redirect("ftp://ann:SECRET@127.0.0.1/m?sig=SECRET"),
        |_| redirect("http://ann:SECRET/x@[/m?sig=SECRET"),
        |request| Reply::new(206, &[]).with("Content-Range", request.target()),
        |request| Reply::new(200, &[1; 99]).with("Content-Encoding", format!("gzip {}", request.target())),
    ];
    for (fault, first) in faults.into_iter().flat_map(|fault| [(fault, 0), (fault, 2)]) {
        let server = Server::new(move |nth, request| if nth < first { request.served() } else { fault(request) });
        let url = format!("http://SECRET:SECRET@{}/model.vgeo?sig=SECRET#SECRET", server.address);
        let error = Container::open(&url).map_or_else(std::convert::identity, |container| {
            assert!(container.name() == server.url() && !format!("{container:?}").contains("SECRET"));
            assert_eq!(container.location().expose_secrets(), url);
            container.read_page(PageId(1)).unwrap_err()
        });
        assert!(error.name == server.url() && !format!("{error} {error:?}").contains("SECRET"), "{error:?}");
    }
}

#[test]
fn a_mistyped_url_is_refused_with_the_way_out_and_is_sent_nowhere() {
    let server = Server::new(|_, request| request.served());
    for (start, cause) in [
        ("ftp://ann:SECRET@", "starts with http://"),
        ("htps://ann:SECRET@", "starts with http://"),
        ("ann:SECRET@", "starts with http://"),
        ("http://ann:SECRET/SECRET@", "%2F"),
        ("http://ann:SECRET#SECRET@", "%23"),
        ("http//ann:SECRET@", "not a URL"),
        ("\"http://ann:SECRET@", "not a URL"),
    ] {
        let error = Container::open(&format!("{start}{}/model.vgeo?sig=SECRET", server.address)).unwrap_err();
        let said = format!("{error} {error:?}");
        assert!(said.contains(cause) && said.contains("/model.vgeo: ") && !said.contains("SECRET"), "{said}");
    }
    assert!(server.requests().is_empty());
}

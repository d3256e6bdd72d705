//! Servers that are busy, slow or wrong.

use std::io::Write;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use vgeo_container::{Container, ContainerError, PageId};

use super::eventually;
use super::server::{Ending, FILE, Reply, Request, Server, assert_reads_as_the_file};

type Fault = fn(&Request) -> Reply;

const PAGE: &[u8] = b"<!DOCTYPE html>\n<html><body><form>Sign in to go on to the file that you asked for</form></html>";

/// Behaves but for the requests with these numbers.
fn failing(requests: std::ops::Range<usize>, fault: Fault) -> Server {
    Server::new(move |nth, request| if requests.contains(&nth) { fault(request) } else { request.served() })
}

/// The errors of a server that fails from the start, and of one that fails once the container is open.
fn errors_on_opening_and_later(seconds: u64, fault: Fault) -> [ContainerError; 2] {
    std::thread::scope(|scope| {
        let opening = scope.spawn(|| failing(0..usize::MAX, fault).open_within(seconds).unwrap_err());
        let later = failing(2..usize::MAX, fault).open_within(seconds).unwrap().read_page(PageId(1)).unwrap_err();
        [opening.join().unwrap(), later]
    })
}

#[test]
fn a_passing_fault_is_retried_a_bounded_number_of_times() {
    let faults: [(Fault, &str); 4] = [
        (|_| Reply::new(503, &[]), "503"),
        (|_| Reply::new(404, &[]), "404"),
        (|request| request.served().ending(Ending::HangUp), "connection failed"),
        (|request| request.served().ending(Ending::DropInBody), "connection failed"),
    ];
    for (fault, cause) in faults {
        let server = failing(2..6, fault);
        let container = server.open().unwrap();
        let error = container.read_page(PageId(1)).unwrap_err();
        assert!(error.is_transient() && error.cause.to_string().contains(cause), "{cause}: {error}");
        assert_eq!(server.requests().len(), 5, "{cause}");
        // The last fault is met, and outlasted, by the next read.
        assert_reads_as_the_file(Ok(container));
    }
}

#[test]
fn a_refusal_or_a_wrong_range_is_not_retried() {
    let faults: [(Fault, &str); 2] = [
        (|_| Reply::new(403, &[]), "403"),
        (|request| Reply::part((request.range().0 + 1, request.range().1), FILE.len()), "another range"),
    ];
    for (fault, cause) in faults {
        let server = failing(2..3, fault);
        let error = server.open().unwrap().read_page(PageId(1)).unwrap_err();
        assert!(!error.is_transient() && error.cause.to_string().contains(cause), "{error}");
        assert_eq!(server.requests().len(), 3);
    }
}

#[test]
fn retry_after_is_obeyed_on_opening_and_later() {
    // The server's clock is decades off.
    let cases = [(429, "1", 0), (503, "1", 2), (503, "Sun, 06 Nov 1994 08:49:38 GMT", 1)];
    for (status, wait, first) in cases {
        let refused = OnceLock::new();
        let server = Server::new(move |nth, request| {
            if nth < first || refused.get_or_init(Instant::now).elapsed() >= Duration::from_secs(1) {
                return request.served();
            }
            Reply::new(status, &[]).with("Retry-After", wait).with("Date", "Sun, 06 Nov 1994 08:49:37 GMT")
        });
        assert_reads_as_the_file(server.open());
        assert_eq!(server.requests().len(), 4, "{status} with {wait}");
    }
    assert_reads_as_the_file(failing(0..6, |_| Reply::new(429, &[]).with("Retry-After", 0)).open());
}

#[test]
fn a_retry_after_past_the_timeout_fails_at_once_and_spares_the_server() {
    let fault: Fault = |_| Reply::new(429, &[]).with("Retry-After", u64::MAX / 2);
    for error in errors_on_opening_and_later(3600, fault) {
        assert!(
            error.is_transient() && error.to_string().contains("429 Too Many Requests, and its Retry-After"),
            "{error}"
        );
    }
    let server = failing(2..3, fault);
    let container = server.open().unwrap();
    assert!([1, 2].iter().all(|&page| container.read_page(PageId(page)).is_err()));
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn a_first_byte_after_six_seconds_is_waited_for() {
    assert_reads_as_the_file(
        failing(0..1, |request| {
            std::thread::sleep(Duration::from_secs(6));
            request.served()
        })
        .open(),
    );
}

#[test]
fn a_dead_connection_is_outlasted() {
    let faults: [Fault; 2] =
        [|request| request.served().ending(Ending::Silence), |request| request.served().ending(Ending::StallInBody)];
    std::thread::scope(|scope| {
        for fault in faults {
            scope.spawn(move || assert_reads_as_the_file(failing(2..3, fault).open_within(9)));
        }
    });
}

#[test]
fn the_timeout_ends_every_kind_of_wait() {
    let faults: [Fault; 3] = [
        |request| request.served().ending(Ending::Silence),
        |request| request.served().ending(Ending::StallInBody),
        |request| request.served().ending(Ending::Trickle),
    ];
    std::thread::scope(|scope| {
        for errors in faults.map(|fault| scope.spawn(move || errors_on_opening_and_later(3, fault))) {
            for error in errors.join().unwrap() {
                assert!(error.is_transient() && error.to_string().ends_with("did not answer in time (3 s)"), "{error}");
            }
        }
    });
}

#[test]
fn waiting_for_a_server_can_be_cancelled() {
    let server = Server::new(|_, request| request.served().ending(Ending::Silence));
    assert!(Container::open_url(&server.url().into(), None, &|| false).unwrap_err().is_cancelled());
}

#[test]
fn one_whole_file_in_place_of_a_range_is_passed_over() {
    for nth in 0..3 {
        assert_reads_as_the_file(failing(nth..nth + 1, |_| Reply::new(200, &FILE)).open());
    }
}

#[test]
fn ranges_that_are_short_or_long_or_of_an_unknown_size_are_read() {
    let habits: [Fault; 5] = [
        |request| Reply::part((request.range().0, request.range().1.min(request.range().0 + 39)), FILE.len()),
        |request| Reply::part((request.range().0, request.range().1.min(request.range().0 + 39)), "*"),
        |request| Reply::part((request.range().0 / 256 * 256, FILE.len() - 1), FILE.len()),
        |request| Reply::part(request.range(), "*"),
        |request| {
            let (first, last) = request.range();
            let range = format!("bytes {first}-{last}/{}", FILE.len());
            Reply::new(206, &FILE[first..=last.min(first + 39)]).with("Content-Range", range)
        },
    ];
    for habit in habits {
        assert_reads_as_the_file(failing(0..usize::MAX, habit).open());
    }
    let cut_short: Fault = |request| match request.range() {
        (900.., _) => Reply::new(416, &[]),
        range => Reply::part(range, "*"),
    };
    assert!(failing(0..usize::MAX, cut_short).open().unwrap_err().to_string().contains("truncated"));
}

#[test]
fn compression_and_a_sign_in_page_are_named() {
    fn packed(range: (usize, usize), size: usize) -> Reply {
        let reply = Reply::new(206, &vec![0x1f; range.1 + 1 - range.0]).with("Content-Encoding", "GZIP");
        reply.with("Content-Range", format!("bytes {}-{}/{size}", range.0, range.1))
    }
    let faults: [(Fault, &str); 7] = [
        (|request| packed(request.range(), 700), "Content-Encoding: gzip"),
        (|request| packed(request.range(), FILE.len()), "Content-Encoding: gzip"),
        (|_| Reply::new(200, &[0x1f; 700]).with("Content-Encoding", "br"), "Content-Encoding: br"),
        (|_| Reply::new(200, &PAGE[22..]).with("Content-Type", "text/html; charset=utf-8"), "sign-in page"),
        (|_| Reply::new(200, PAGE), "sign-in page"),
        (|_| Reply::new(511, PAGE), "sign-in page"),
        (
            |request| match request.target() {
                "/login" => Reply::new(206, &PAGE[..64])
                    .with("Content-Range", "bytes 0-63/95")
                    .with("Content-Type", "text/html"),
                _ => Reply::new(302, &[]).with("Location", "/login"),
            },
            "sign-in page",
        ),
    ];
    std::thread::scope(|scope| {
        for (fault, cause) in faults {
            scope.spawn(move || {
                for error in errors_on_opening_and_later(60, fault) {
                    assert!(error.to_string().contains(cause), "{cause}: {error}");
                }
            });
        }
    });
}

#[test]
fn a_wrong_label_on_the_true_bytes_does_no_harm() {
    for (header, value) in [("Content-Type", "text/html"), ("Content-Encoding", "gzip")] {
        assert_reads_as_the_file(Server::new(move |_, request| request.served().with(header, value)).open());
    }
}

#[test]
fn a_server_that_ignores_range_is_named_and_not_downloaded() {
    let flooded = Arc::new(Mutex::new(None));
    let count = flooded.clone();
    let server = Server::talking(move |_, _, mut stream| {
        write!(stream, "HTTP/1.1 200 -\r\nContent-Length: {}\r\n\r\n", 1 << 30)?;
        let block = vec![0; 1 << 16];
        let blocks = (0..1 << 14).take_while(|_| stream.write_all(&block).is_ok()).count();
        *count.lock().unwrap() = Some(blocks << 16);
        Ok(())
    });
    assert!(server.open().unwrap_err().to_string().contains("the server ignores Range"));
    // It can send only what fits the sockets' buffers.
    assert!(eventually(|| *flooded.lock().unwrap()) < 64 << 20);
}

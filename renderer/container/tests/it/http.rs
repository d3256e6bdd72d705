//! Reading over HTTP: from nginx, and from small servers that misbehave. All listen on loopback.

use std::collections::{HashSet, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use vgeo_container::{Codec, Container, ContainerError, HttpOptions, HttpSource, PageId};

use crate::fixture::Fixture;
use crate::sources::lookalike;

/// Polls for what another process or thread is about to do.
fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let after_a_pause = |_| {
        std::thread::sleep(Duration::from_millis(10));
        look()
    };
    (0..3000).find_map(after_a_pause).expect("it never happened")
}

/// Serves a folder, and under `/whole/` the same folder with ranges switched off.
struct Nginx {
    process: Child,
    port: u16,
    log: PathBuf,
}

impl Nginx {
    fn serve(folder: &Path) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let root = folder.display();
        let temporary =
            ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path {root}/t;"));
        // One process, so that it keeps the test's own user and ends with one signal.
        let config = format!(
            "daemon off; master_process off; pid {root}/pid; events {{}}
            http {{ {} log_format short '$connection $status'; access_log {root}/log short;
                server {{ listen 127.0.0.1:{port}; root {root}; location /whole/ {{ alias {root}/; max_ranges 0; }} }} }}",
            temporary.concat()
        );
        std::fs::write(folder.join("nginx.conf"), config).unwrap();
        let path = format!("{}:/usr/sbin", std::env::var("PATH").unwrap_or_default());
        let mut command = Command::new("nginx");
        command.env("PATH", path).arg("-p").arg(folder).args(["-c", "nginx.conf", "-e", "errors"]);
        let mut nginx = Self { process: command.spawn().expect("nginx is installed"), port, log: folder.join("log") };
        // It writes its id once it is listening.
        eventually(|| {
            let stopped = nginx.process.try_wait().unwrap().is_some();
            assert!(!stopped, "nginx stopped: {:?}", std::fs::read_to_string(folder.join("errors")));
            folder.join("pid").exists().then_some(())
        });
        nginx
    }

    fn open(&self, name: &str) -> Result<Container, ContainerError> {
        Container::open(&format!("http://127.0.0.1:{}/{name}", self.port))
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn nginx_gives_the_files_pages_in_three_requests_on_one_connection() {
    let written = Fixture::new().write(Codec::Zstd);
    let nginx = Nginx::serve(written.folder.path());
    let (remote, local) = (nginx.open("model.vgeo").unwrap(), written.open());
    assert_eq!(remote.content_hash(), local.content_hash());
    let ids = [2, 0, 1].map(PageId);
    for (page, id) in remote.read_pages(&ids).into_iter().zip(ids) {
        assert_eq!(page.unwrap(), local.read_page(id).unwrap());
    }
    let log = eventually(|| std::fs::read_to_string(&nginx.log).ok().filter(|log| log.lines().count() >= 3));
    assert_eq!(log.lines().count(), 3, "{log}");
    assert!(log.ends_with(" 206\n") && log.lines().collect::<HashSet<_>>().len() == 1, "{log}");
    assert_eq!(remote.validate().unwrap(), []);
}

#[test]
fn what_nginx_cannot_serve_is_named() {
    let written = Fixture::new().write(Codec::Zstd);
    for (name, bytes) in [("empty", &[][..]), ("stub", &written.bytes[..20]), ("half", &written.bytes[..900])] {
        std::fs::write(written.folder.path().join(name), bytes).unwrap();
    }
    let nginx = Nginx::serve(written.folder.path());
    for (name, cause) in [
        ("absent", "404"),
        ("empty", "is empty"),
        ("stub", "truncated"),
        ("half", "truncated"),
        ("nginx.conf", "not a vgeo container"),
        ("whole/model.vgeo", "ignores Range"),
    ] {
        let error = nginx.open(name).unwrap_err();
        assert!(error.to_string().contains(&format!("/{name}: ")) && error.to_string().contains(cause), "{error}");
        assert!(!error.is_transient());
    }
}

#[test]
fn a_remote_file_that_changes_is_noticed_and_one_that_is_touched_is_not() {
    let written = Fixture::new().write(Codec::None);
    let nginx = Nginx::serve(written.folder.path());
    let container = nginx.open("model.vgeo").unwrap();
    std::fs::File::open(&written.path).unwrap().set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(99)).unwrap();
    assert!(container.read_page(PageId(1)).is_ok());
    for codec in [Codec::None, Codec::Zstd] {
        lookalike().write_to(&written.path, codec).unwrap();
        let error = container.read_page(PageId(1)).unwrap_err();
        assert!(error.to_string().ends_with("has changed since it was opened") && !error.is_transient(), "{error}");
    }
    std::fs::remove_file(&written.path).unwrap();
    assert!(container.read_page(PageId(1)).unwrap_err().is_transient());
    std::fs::write(&written.path, &written.bytes).unwrap();
    assert!(container.read_page(PageId(1)).is_ok());
}

#[derive(Clone, Copy, Debug)]
enum Fault {
    Status(u16),
    Silence,
    HangUp,
    StallInBody,
    DropInBody,
    WrongRange,
    /// Answers 200 with a body of a gibibyte.
    Flood,
}

#[derive(Default)]
struct Script {
    /// What happens to the next requests. After them the server behaves.
    faults: VecDeque<Fault>,
    requests: usize,
    flooded_bytes: Option<u64>,
}

struct Flaky {
    url: String,
    script: Arc<Mutex<Script>>,
}

impl Flaky {
    fn serve() -> Self {
        let file = Arc::new(Fixture::new().write(Codec::Zstd).bytes);
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { url: format!("http://{}/model.vgeo", listener.local_addr().unwrap()), script: Arc::default() };
        let script = server.script.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (file, script) = (file.clone(), script.clone());
                std::thread::spawn(move || answer(stream, &file, &script));
            }
        });
        server
    }

    fn open(&self) -> Container {
        let options = HttpOptions { timeout: Duration::from_millis(400), retries: 2, pause: Duration::from_millis(1) };
        Container::from_source(&self.url, Box::new(HttpSource::open(&self.url, options).unwrap())).unwrap()
    }

    fn plan(&self, faults: &[Fault]) {
        *self.script.lock().unwrap() = Script { faults: faults.iter().copied().collect(), ..Script::default() };
    }

    fn requests(&self) -> usize {
        self.script.lock().unwrap().requests
    }
}

/// Answers one request, and closes the connection.
fn answer(mut stream: TcpStream, file: &[u8], script: &Mutex<Script>) -> std::io::Result<()> {
    let head: Vec<String> =
        BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let range = head.iter().find_map(|line| line.to_lowercase().strip_prefix("range: bytes=").map(str::to_owned));
    let range: Vec<usize> = range.unwrap().split('-').map(|number| number.parse().unwrap()).collect();
    let fault = {
        let mut script = script.lock().unwrap();
        script.requests += 1;
        script.faults.pop_front()
    };
    let first = range[0] + usize::from(matches!(fault, Some(Fault::WrongRange)));
    let body = &file[first..=range[1]];
    let reply = |status: u16, length: usize| {
        let range = format!("Content-Range: bytes {first}-{}/{}", range[1], file.len());
        format!("HTTP/1.1 {status} -\r\nConnection: close\r\n{range}\r\nContent-Length: {length}\r\n\r\n").into_bytes()
    };
    match fault {
        None | Some(Fault::WrongRange) => stream.write_all(&[&reply(206, body.len()), body].concat())?,
        Some(Fault::Status(status)) => stream.write_all(&reply(status, 0))?,
        Some(Fault::StallInBody | Fault::DropInBody) => {
            stream.write_all(&[&reply(206, body.len()), &body[..9]].concat())?
        }
        Some(Fault::Silence | Fault::HangUp) => {}
        Some(Fault::Flood) => {
            stream.write_all(&reply(200, 1 << 30))?;
            let block = vec![0; 1 << 16];
            let blocks = (0..1 << 14).take_while(|_| stream.write_all(&block).is_ok()).count();
            script.lock().unwrap().flooded_bytes = Some((blocks as u64) << 16);
        }
    }
    if matches!(fault, Some(Fault::Silence | Fault::StallInBody)) {
        // Until the client gives up.
        stream.read_to_end(&mut Vec::new())?;
    }
    Ok(())
}

#[test]
fn a_passing_fault_is_retried_a_bounded_number_of_times() {
    let server = Flaky::serve();
    let container = server.open();
    let page = container.read_page(PageId(1)).unwrap();
    for (fault, cause) in [
        (Fault::Status(503), "503"),
        (Fault::Status(404), "404"),
        (Fault::Silence, "in time"),
        (Fault::StallInBody, "in time"),
        (Fault::HangUp, "connection failed"),
        (Fault::DropInBody, "connection failed"),
    ] {
        server.plan(&[fault; 4]);
        let error = container.read_page(PageId(1)).unwrap_err();
        assert!(error.is_transient() && error.to_string().contains(cause), "{fault:?}: {error}");
        assert_eq!(server.requests(), 3, "{fault:?}");
        // The last fault is met, and outlasted, by the next read.
        assert_eq!(container.read_page(PageId(1)).unwrap(), page);
    }
}

#[test]
fn a_refusal_or_a_wrong_range_is_not_retried() {
    let server = Flaky::serve();
    let container = server.open();
    for (fault, cause) in [(Fault::Status(403), "403"), (Fault::WrongRange, "another range")] {
        server.plan(&[fault]);
        let error = container.read_page(PageId(1)).unwrap_err();
        assert!(!error.is_transient() && error.to_string().contains(cause), "{error}");
        assert_eq!(server.requests(), 1);
    }
}

#[test]
fn a_server_that_ignores_range_is_named_and_not_downloaded() {
    let server = Flaky::serve();
    server.plan(&[Fault::Flood]);
    assert!(Container::open(&server.url).unwrap_err().to_string().contains("the server ignores Range"));
    // It can send only what fits the sockets' buffers.
    assert!(eventually(|| server.script.lock().unwrap().flooded_bytes) < 64 << 20);
}

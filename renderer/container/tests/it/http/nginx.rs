//! Reading from nginx.

use std::collections::HashSet;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, SystemTime};

use vgeo_container::{Codec, Container, ContainerError, PageId};

use super::eventually;
use crate::fixture::Fixture;
use crate::sources::lookalike;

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

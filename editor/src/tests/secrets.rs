//! A URL's password and query are shown nowhere, and are written only where their owner alone can read them.
//! A private file is packed only if the user says so.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use egui::{Event, Key, Modifiers};

use super::rig::{self, Rig};
use crate::action::Action;
use crate::command::Command;
use crate::measuring::Job;
use crate::panels::Pane;
use crate::state::Next;

/// Every secret has this in it.
const SECRET: &str = "hush";
/// With a slash, so that the last part of the URL is not the file's name.
const QUERY: &str = "?sig=hush1/hush2";

/// Serves the ball by ranges, to those who give the query.
fn serve() -> SocketAddr {
    let answer = |mut stream: TcpStream| {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).map(|line| line.to_lowercase()).collect();
        let range = head.iter().find_map(|line| line.strip_prefix("range: bytes=")?.split_once('-'));
        let Some((first, last)) = range.filter(|_| head[0].contains(&format!("/ball.vgeo{QUERY} "))) else {
            return write!(stream, "HTTP/1.1 403 Forbidden\r\nConnection: close\r\nContent-Length: 0\r\n\r\n");
        };
        let size = rig::BALL.len();
        let (first, last) = (first.parse::<usize>().unwrap(), last.parse().unwrap_or(size).min(size - 1));
        let fields = format!("Content-Range: bytes {first}-{last}/{size}\r\nContent-Length: {}", last + 1 - first);
        write!(stream, "HTTP/1.1 206 Partial Content\r\nConnection: close\r\n{fields}\r\n\r\n")?;
        stream.write_all(&rig::BALL[first..=last])
    };
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        listener.incoming().flatten().for_each(|stream| _ = std::thread::spawn(move || answer(stream)))
    });
    address
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

fn has_secret(path: &Path) -> bool {
    String::from_utf8_lossy(&fs::read(path).unwrap()).contains(SECRET)
}

/// All that is on show, with every menu open and every tooltip out, and all that has been said or copied.
fn all_text(rig: &mut Rig) -> String {
    rig.harness.ctx.memory_mut(|memory| memory.set_everything_is_visible(true));
    rig.steps();
    let mut text = format!("{:?} {} {}", rig.harness.root(), rig.state().title(), rig.copied());
    text.extend(rig.state().messages.iter().map(|message| message.text.as_str()));
    rig.harness.ctx.memory_mut(|memory| memory.set_everything_is_visible(false));
    rig.steps();
    text
}

#[track_caller]
fn assert_no_secret_is_shown(rig: &mut Rig) {
    let text = all_text(rig);
    assert_eq!(text.find(SECRET).map(|at| &text[text.floor_char_boundary(at.saturating_sub(200))..at]), None);
}

#[test]
fn a_url_with_secrets_opens_again_and_leaves_them_only_in_private_files() {
    let address = serve();
    let url = format!("http://hush3:hush4@{address}/ball.vgeo{QUERY}");
    let mut rig = Rig::start(rig::folder(), &[], |launch| launch.inputs = vec![url.clone()]);
    assert!(rig.counters().instances_drawn == 1 && rig.state().title() == "ball.vgeo - vgeo");
    rig.click_at(rig.view().center());
    rig.until(|rig| rig.state().inspection.is_some());
    rig.press(Modifiers::COMMAND, Key::K);
    rig.until(|rig| rig.copied().contains("views"));
    // The search does reach tooltips, as only they show the host.
    assert!(all_text(&mut rig).contains(&format!("http://{address}/ball.vgeo")));

    let results = rig.path("results");
    rig.editor().state.plan.folder = results.display().to_string();
    rig.run(Command::Measure(Job::CompareWith(url.clone())));
    rig.settle();
    for (bundle, job) in [(false, Job::Capture), (true, Job::Capture), (false, Job::Report)] {
        rig.editor().state.plan.bundle = bundle;
        rig.run(Command::Measure(job));
        rig.until(|rig| rig.state().tasks.is_empty());
        assert_eq!(rig.state().banner, None);
    }
    // An object with no name goes by its source's.
    let selection = rig.state().viewing.selection.clone();
    rig.run(Command::Edit("Rename".into(), Box::new(move |it| it.each(&selection, |object| object.name.clear()))));
    for pane in Pane::ALL {
        rig.reveal(pane);
        assert_no_secret_is_shown(&mut rig);
    }

    let port = address.port();
    let refused = [
        url.replace("hush1", "hush5"),
        url.replace("http", "ftp"),
        url.replace("ball", "ba ll"),
        format!("http://hush3:hush/4@127.0.0.1:{port}/ball.vgeo"),
    ];
    for mistyped in refused {
        rig.send(Event::Paste(mistyped));
        rig.until(|rig| rig.state().banner.is_some());
        assert_no_secret_is_shown(&mut rig);
        rig.run(Command::DismissBanner);
    }

    rig.until(|rig| files_under(&rig.path("state/recovery")).len() == 2 && rig.path("state/editor.json").exists());
    let mut rig = rig.restart(&[]);
    assert_no_secret_is_shown(&mut rig);
    rig.click("Recover");
    rig.settle();
    assert_eq!(rig.counters().instances_drawn, 1);
    let is_safe = |path: &PathBuf| !has_secret(path) || mode(path) == 0o600;
    assert!(files_under(&rig.path("state")).iter().all(is_safe));
    rig.run(Command::SaveAs(rig.path("saved.toml"), Next::Nothing));
    rig.until(|rig| !rig.state().is_unsaved());
    assert!(rig.shows("only you can read it"));

    rig.run(Command::Act(Action::New));
    rig.click("ball.vgeo");
    rig.settle();
    assert_eq!(rig.counters().instances_drawn, 1, "a recent URL opens again");
    assert_no_secret_is_shown(&mut rig);
    let rig = rig.restart(&["saved.toml"]);
    assert_eq!(rig.counters().instances_drawn, 1);
    let unsafe_files: Vec<_> = files_under(rig.folder.path()).into_iter().filter(|path| !is_safe(path)).collect();
    assert_eq!(unsafe_files, [] as [PathBuf; 0]);
    let shared = files_under(&results);
    assert!(shared.len() > 9 && !shared.iter().any(|path| has_secret(path)));
}

#[test]
fn a_scene_whose_url_is_refused_opens_and_does_not_show_it() {
    let folder = rig::folder();
    let scene = format!("{}[[object]]\nsource = 'http://hush3:hush4@{}/gone.vgeo{QUERY}'\n", rig::ROW, serve());
    fs::write(folder.path().join("row.toml"), scene).unwrap();
    let mut rig = Rig::start(folder, &["row.toml"], |_| {});
    assert!(rig.counters().instances_drawn == 3 && rig.shows("A source is missing, so"));
    rig.click("gone.vgeo");
    rig.reveal(Pane::Object);
    assert_no_secret_is_shown(&mut rig);
}

#[test]
fn state_that_others_could_read_is_made_private_and_stays_whole() {
    let folder = tempfile::tempdir().unwrap();
    rig::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/version-1").as_ref(), folder.path());
    fs::create_dir(folder.path().join("state/views")).unwrap();
    fs::write(folder.path().join("state/views/1.toml"), rig::ROW).unwrap();
    let kept = ["state/editor.json", "state/recovery/1-1.toml", "state/views/1.toml"].map(|it| folder.path().join(it));
    kept.iter().for_each(|path| fs::set_permissions(path, fs::Permissions::from_mode(0o644)).unwrap());
    let mut rig = Rig::start(folder, &[], |_| {});
    rig.until(|_| kept.iter().all(|path| mode(path) == 0o600));
    assert!(rig.state().recent[0].public() == "/scans/court.toml" && rig.shows("Recover unsaved work?"));
}

#[test]
fn a_bundle_packs_a_texture_from_elsewhere_only_once_that_is_allowed() {
    let folder = rig::folder();
    let at = |name: &str| folder.path().join(name);
    ["model", "private"].into_iter().for_each(|name| fs::create_dir(at(name)).unwrap());
    image::RgbImage::from_pixel(4, 4, image::Rgb([255, 0, 0])).save(at("private/photo.png")).unwrap();
    fs::write(at("model/card.mtl"), "newmtl a\nmap_Kd ../private/photo.png\n").unwrap();
    let card = "mtllib card.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";
    fs::write(at("model/card.obj"), card).unwrap();
    let mut rig = Rig::start(folder, &["model/card.obj"], |_| {});
    let results = rig.path("model/vgeo-captures");
    rig.editor().state.plan.bundle = true;
    rig.key(Key::F12);
    rig.until(|rig| rig.shows("photo.png"));
    rig.key(Key::Enter);
    assert!(rig.shows("Pack a file from elsewhere?") && files_under(&results).is_empty());
    rig.click("Pack this file");
    rig.until(|rig| rig.state().findings.outcome.is_some());
    assert!(files_under(&results).iter().any(|path| path.extension().is_some_and(|end| end == "vgeo-part")));
    rig.click("Withdraw");
    rig.key(Key::F12);
    rig.until(|rig| rig.shows("Pack a file from elsewhere?"));
}

//! A server on loopback that gives ranges of one file, or misbehaves.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

#[derive(Clone, Copy, Debug)]
pub enum Reply {
    Range,
    Status(u16),
    /// All of the file, as if no range had been asked for.
    Whole,
    Stall,
    Drop,
    /// The range, of a file that has been replaced by a longer one.
    Replaced,
}

/// Serves `file` until the tests end, and gives its URL. `decide` is told where each range starts.
pub fn serve(file: Vec<u8>, decide: impl Fn(usize) -> Reply + Send + Sync + 'static) -> String {
    serve_signed(file, "", decide)
}

/// The same, but a request is refused unless its first line holds `signature`.
pub fn serve_signed(
    file: Vec<u8>,
    signature: &'static str,
    decide: impl Fn(usize) -> Reply + Send + Sync + 'static,
) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/ring.vgeo", listener.local_addr().unwrap());
    let shared = Arc::new((file, decide));
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let shared = shared.clone();
            std::thread::spawn(move || answer(stream, &shared.0, signature, &shared.1));
        }
    });
    url
}

fn answer(mut stream: TcpStream, file: &[u8], signature: &str, decide: impl Fn(usize) -> Reply) -> io::Result<()> {
    let mut lines = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let is_signed = lines.next().is_some_and(|request| request.contains(signature));
    let asked = lines.filter_map(|line| line.to_lowercase().strip_prefix("range: bytes=").map(str::to_owned)).last();
    let Some((first, last)) = asked.as_ref().and_then(|range| range.split_once('-')) else { return Ok(()) };
    let [first, last]: [usize; 2] = [first, last].map(|end| end.parse().unwrap());
    let part = |size: usize| format!("206 -\r\nContent-Range: bytes {first}-{last}/{size}");
    let (head, body): (String, &[u8]) = match if is_signed { decide(first) } else { Reply::Status(403) } {
        Reply::Range => (part(file.len()), &file[first..=last]),
        Reply::Replaced => (part(file.len() + 8), &file[first..=last]),
        Reply::Status(status) => (format!("{status} -"), &[]),
        Reply::Whole => ("200 -".into(), file),
        Reply::Stall => return stream.read_to_end(&mut Vec::new()).map(drop),
        Reply::Drop => return Ok(()),
    };
    write!(stream, "HTTP/1.1 {head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len())?;
    stream.write_all(body)
}

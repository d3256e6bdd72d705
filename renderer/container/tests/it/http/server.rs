//! A server that gives ranges of the fixture, or whatever a test has it give.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use vgeo_container::{Codec, Container, ContainerError, PageId};

use crate::fixture::{Fixture, open_bytes};

pub static FILE: LazyLock<Vec<u8>> = LazyLock::new(|| Fixture::new().write(Codec::Zstd).bytes);

/// The lines of a request.
#[derive(Clone, Debug)]
pub struct Request(pub Vec<String>);

impl Request {
    pub fn read(stream: impl Read) -> Self {
        Self(BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect())
    }

    pub fn target(&self) -> &str {
        self.0[0].split(' ').nth(1).unwrap()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let mut fields = self.0.iter().filter_map(|line| line.split_once(": "));
        fields.find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    /// The first and the last byte that are asked for.
    pub fn range(&self) -> (usize, usize) {
        let (first, last) = self.header("range").unwrap().strip_prefix("bytes=").unwrap().split_once('-').unwrap();
        (first.parse().unwrap(), last.parse().unwrap())
    }

    /// What a sound server answers.
    pub fn served(&self) -> Reply {
        Reply::part(self.range(), FILE.len())
    }
}

#[derive(Clone)]
pub struct Reply {
    head: String,
    body: Vec<u8>,
    ending: Ending,
}

#[derive(Clone, Copy)]
pub enum Ending {
    Whole,
    HangUp,
    Silence,
    DropInBody,
    StallInBody,
    /// A byte in each tenth of a second.
    Trickle,
}

impl Reply {
    pub fn new(status: u16, body: &[u8]) -> Self {
        Self { head: format!("HTTP/1.1 {status} -\r\n"), body: body.to_vec(), ending: Ending::Whole }
    }

    pub fn part((first, last): (usize, usize), size: impl std::fmt::Display) -> Self {
        Self::new(206, &FILE[first..=last]).with("Content-Range", format!("bytes {first}-{last}/{size}"))
    }

    pub fn with(mut self, header: &str, value: impl std::fmt::Display) -> Self {
        self.head += &format!("{header}: {value}\r\n");
        self
    }

    pub fn ending(self, ending: Ending) -> Self {
        Self { ending, ..self }
    }

    pub fn send(&self, stream: &mut (impl Read + Write)) -> io::Result<()> {
        let head = format!("{}Connection: close\r\nContent-Length: {}\r\n\r\n", self.head, self.body.len());
        match self.ending {
            Ending::Whole => stream.write_all(&[head.as_bytes(), &self.body].concat())?,
            Ending::HangUp | Ending::Silence => {}
            Ending::DropInBody | Ending::StallInBody => {
                stream.write_all(&[head.as_bytes(), &self.body[..9]].concat())?
            }
            Ending::Trickle => {
                stream.write_all(head.as_bytes())?;
                for byte in &self.body {
                    std::thread::sleep(Duration::from_millis(100));
                    stream.write_all(&[*byte])?;
                }
            }
        }
        if matches!(self.ending, Ending::Silence | Ending::StallInBody) {
            // Until the client gives up.
            stream.read_to_end(&mut Vec::new())?;
        }
        stream.flush()
    }
}

/// Gives each connection to `talk` on a thread of its own, until the tests end.
pub fn listen(talk: impl Fn(TcpStream) -> io::Result<()> + Send + Sync + 'static) -> SocketAddr {
    let (listener, talk) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(talk));
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let talk = talk.clone();
            std::thread::spawn(move || talk(stream));
        }
    });
    address
}

pub struct Server {
    pub address: SocketAddr,
    log: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// `decide` is told how many requests came before. The header takes the first, and the index the second.
    pub fn new(decide: impl Fn(usize, &Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::talking(move |nth, request, mut stream| decide(nth, request).send(&mut stream))
    }

    pub fn talking(talk: impl Fn(usize, &Request, TcpStream) -> io::Result<()> + Send + Sync + 'static) -> Self {
        let log = Arc::<Mutex<Vec<Request>>>::default();
        let kept = log.clone();
        let address = listen(move |stream| {
            let request = Request::read(&stream);
            let mut log = kept.lock().unwrap();
            let nth = log.len();
            log.push(request.clone());
            drop(log);
            talk(nth, &request, stream)
        });
        Self { address, log }
    }

    pub fn url(&self) -> String {
        format!("http://{}/model.vgeo", self.address)
    }

    pub fn open(&self) -> Result<Container, ContainerError> {
        Container::open(&self.url())
    }

    pub fn open_within(&self, seconds: u64) -> Result<Container, ContainerError> {
        Container::open_url(&self.url().into(), Some(Duration::from_secs(seconds)), &|| true)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.log.lock().unwrap().clone()
    }
}

#[track_caller]
pub fn assert_reads_as_the_file(opened: Result<Container, ContainerError>) {
    let (remote, local) = (opened.unwrap(), open_bytes(&FILE).unwrap());
    assert_eq!((remote.content_hash(), remote.bytes()), (local.content_hash(), FILE.len() as u64));
    assert_eq!(remote.read_page(PageId(1)).unwrap(), local.read_page(PageId(1)).unwrap());
}

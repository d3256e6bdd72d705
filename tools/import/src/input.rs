//! A file read front to back, as lines or as bytes, through one buffer.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Result, malformed, quoted};
use crate::limits;

const BUFFER_BYTES: usize = 1 << 18;

/// The text of a file as UTF-8. Without a byte order mark its bytes pass unchanged, binary ones too.
pub(crate) fn text_reader(file: File) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file)
}

pub(crate) struct Input {
    reader: Box<dyn Read>,
    buffer: Vec<u8>,
    /// The unread part of the buffer is `start..end`.
    start: usize,
    end: usize,
    filled: u64,
    size: u64,
    line_number: u64,
    line_start: usize,
    line_end: usize,
    after_return: bool,
    has_line_feeds: bool,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        Ok(Self {
            size: file.metadata()?.len(),
            reader: Box::new(text_reader(file)),
            buffer: vec![0; BUFFER_BYTES],
            start: 0,
            end: 0,
            filled: 0,
            line_number: 0,
            line_start: 0,
            line_end: 0,
            after_return: false,
            has_line_feeds: false,
        })
    }

    /// How much of the file is still to come.
    pub fn remaining(&self) -> u64 {
        self.size.saturating_sub(self.filled - (self.end - self.start) as u64)
    }

    pub fn fraction(&self) -> f32 {
        1.0 - self.remaining() as f32 / self.size.max(1) as f32
    }

    /// Reads more, keeping what is unread. False at the end of the file.
    #[cold]
    fn fill(&mut self) -> Result<bool> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        if self.end == self.buffer.len() {
            self.buffer.resize(self.end * 2, 0);
        }
        let count = self.reader.read(&mut self.buffer[self.end..])?;
        self.end += count;
        self.filled += count as u64;
        Ok(count > 0)
    }

    fn skip_line_feed(&mut self) -> Result<()> {
        if std::mem::take(&mut self.after_return)
            && (self.start < self.end || self.fill()?)
            && self.buffer[self.start] == b'\n'
        {
            self.start += 1;
            self.has_line_feeds = true;
        }
        Ok(())
    }

    /// Moves to the next line, ended by LF, CRLF, CR or the end of the file. False when there is none.
    pub fn next_line(&mut self) -> Result<bool> {
        self.skip_line_feed()?;
        let mut length = 0;
        let is_ended = loop {
            if let Some(at) = memchr::memchr2(b'\n', b'\r', &self.buffer[self.start + length..self.end]) {
                length += at;
                break true;
            }
            length = self.end - self.start;
            limits::LINE_BYTES.check(length as u64)?;
            if !self.fill()? {
                break false;
            }
        };
        limits::LINE_BYTES.check(length as u64)?;
        (self.line_start, self.line_end) = (self.start, self.start + length);
        self.after_return = is_ended && self.buffer[self.line_end] == b'\r';
        self.has_line_feeds |= is_ended && !self.after_return;
        self.start = self.line_end + usize::from(is_ended);
        self.line_number += u64::from(is_ended || length > 0);
        Ok(is_ended || length > 0)
    }

    /// The line that [`Self::next_line`] moved to.
    pub fn line(&self) -> &[u8] {
        &self.buffer[self.line_start..self.line_end]
    }

    pub fn line_number(&self) -> u64 {
        self.line_number
    }

    /// Ends a text header. After a CR, a byte of 10 is data only if every line before ended in a lone CR.
    pub fn begin_binary(&mut self) -> Result<()> {
        if self.has_line_feeds { self.skip_line_feed() } else { Ok(()) }
    }

    /// Takes the next bytes if they are in the buffer already and `accept` makes something of them.
    #[inline(always)]
    pub fn take_if<const N: usize, T>(&mut self, accept: impl FnOnce(&[u8; N]) -> Option<T>) -> Option<T> {
        let value = accept(self.buffer[self.start..self.end].first_chunk()?)?;
        self.start += N;
        Some(value)
    }

    #[inline(always)]
    pub fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        loop {
            if let Some(&bytes) = self.buffer[self.start..self.end].first_chunk() {
                self.start += N;
                return Ok(bytes);
            }
            if !self.fill()? {
                return Err(malformed!("the file ends too early"));
            }
        }
    }
}

/// The words of a line, between any white space.
#[derive(Clone)]
pub(crate) struct Words<'a>(pub &'a [u8]);

impl<'a> Words<'a> {
    /// All that is left, without the white space around it.
    pub fn rest(&self) -> &'a [u8] {
        self.0.trim_ascii()
    }

    /// The next word in lower case, or nothing at the end of the line.
    pub fn keyword(&mut self) -> Keyword {
        let word = self.next().unwrap_or_default();
        let mut keyword = Keyword { letters: [0; 24], length: word.len().min(24) };
        keyword.letters.iter_mut().zip(word).for_each(|(to, from)| *to = from.to_ascii_lowercase());
        keyword
    }

    pub fn number(&mut self) -> Result<f64> {
        number(self.next().ok_or_else(|| malformed!("a number is missing"))?)
    }

    pub fn vector(&mut self) -> Result<[f64; 3]> {
        Ok([self.number()?, self.number()?, self.number()?])
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let text = self.0.trim_ascii_start();
        let word;
        (word, self.0) = text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
        (!word.is_empty()).then_some(word)
    }
}

/// The start of a word in lower case: longer than any keyword, and made with no allocation.
pub(crate) struct Keyword {
    letters: [u8; 24],
    length: usize,
}

impl Keyword {
    pub fn bytes(&self) -> &[u8] {
        &self.letters[..self.length]
    }
}

pub(crate) fn number(word: &[u8]) -> Result<f64> {
    match str::from_utf8(word).ok().and_then(|text| text.parse().ok()) {
        Some(value) => Ok(value),
        // Microsoft's C library prints values that are not finite as "1.#QNAN", "-1.#IND" or "-nan(ind)".
        None if [&b"1.#"[..], b"nan("].iter().any(|mark| word.strip_prefix(b"-").unwrap_or(word).starts_with(mark)) => {
            Ok(f64::NAN)
        }
        None if word.contains(&b',') => {
            Err(malformed!("{} is not a number: write decimals with a point, and spaces between numbers", quoted(word)))
        }
        None => Err(malformed!("{} is not a number", quoted(word))),
    }
}

/// A name in a text file.
pub(crate) fn name(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

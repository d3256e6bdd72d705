//! Cuts a scene's text into pieces that are parsed one at a time, as a parsed document takes fifty times its text or more.

use std::borrow::Cow;
use std::ops::Range;

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::fields::{Fault, Read};

/// The most in one `[[object]]`, and in all of a scene that is not in such.
const MAX_PIECE_MIB: usize = 8;
const MAX_OBJECTS: usize = 2_000_000;
/// Objects are parsed together until they come to so many bytes.
const RUN_BYTES: usize = 1 << 18;

/// Parts of a text that are a document by themselves.
#[derive(Default)]
pub(super) struct Piece {
    /// Each part, after where it starts in the piece.
    parts: Vec<(usize, Range<usize>)>,
    bytes: usize,
}

impl Piece {
    fn add(&mut self, part: Range<usize>) -> Read<()> {
        let (at, start) = (part.start, self.bytes);
        self.bytes += part.len();
        self.parts.push((start, part));
        if self.bytes <= MAX_PIECE_MIB << 20 {
            return Ok(());
        }
        let message = format!("one [[object]], or all that is in none, is over the limit of {MAX_PIECE_MIB} MiB");
        Err(Fault { at, message })
    }

    pub fn text<'a>(&self, whole: &'a str) -> Cow<'a, str> {
        match &self.parts[..] {
            [(_, only)] => whole[only.clone()].into(),
            parts => parts.iter().map(|(_, part)| &whole[part.clone()]).collect(),
        }
    }

    /// Where a byte of the piece lies in the whole text.
    pub fn place(&self, at: usize) -> usize {
        let (start, part) = &self.parts[self.parts.partition_point(|&(start, _)| start <= at) - 1];
        part.start + at - start
    }
}

/// Where each table's header starts, and what it has between its brackets.
fn headers(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let (mut depth, mut is_first_in_line) = (0_usize, true);
    Source::new(text).lex().filter_map(move |token| {
        let (kind, at) = (token.kind(), token.span().start());
        let is_header = kind == TokenKind::LeftSquareBracket && depth == 0 && is_first_in_line;
        match kind {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => depth += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_first_in_line = kind == TokenKind::Newline || is_first_in_line && kind == TokenKind::Whitespace;
        is_header.then(|| (at, text[at..].split([']', '\n']).next().unwrap_or_default().trim_start_matches('[').trim()))
    })
}

/// Runs of whole objects, and all else. An object leaves the rest only if the next follows it at once, so that no later
/// table can belong to it.
pub(super) fn cut(text: &str) -> Read<(Vec<Piece>, Piece)> {
    let (mut runs, mut rest, mut objects) = (Vec::new(), Piece::default(), 0);
    // All before `done` is in a piece, and from `run` on there has been nothing but objects.
    let (mut done, mut run) = (0, None);
    for (at, name) in headers(text) {
        if !name.split('.').next().is_some_and(|key| key.trim().eq_ignore_ascii_case("object")) {
            run = None;
        } else if !name.contains('.') {
            objects += 1;
            if objects > MAX_OBJECTS {
                return Err(Fault {
                    at,
                    message: format!("a scene has at most {MAX_OBJECTS} objects; a grid makes more"),
                });
            }
            let start = *run.get_or_insert(at);
            if at - start >= RUN_BYTES {
                let mut piece = Piece::default();
                rest.add(done..start).and_then(|()| piece.add(start..at))?;
                runs.push(piece);
                (done, run) = (at, Some(at));
            }
        }
    }
    rest.add(done..text.len())?;
    Ok((runs, rest))
}

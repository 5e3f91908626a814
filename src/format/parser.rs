//! The scalar parser, which is the only definition of a valid input.

use super::confusables::find_confusable;
use super::error::{Cause, Deviation, Fault, build_excerpt};
use super::position::Position;
use super::token::{
    MAX_EXCERPT_LEN, MAX_SPAN, is_binary, is_line_end, is_token_end, parse_decimal, scan_prefix,
    scan_token, scan_whitespace, starts_with_number, starts_with_piece, trim_eof_marker,
};
use crate::chess::{Board, Case, Piece, Square};

type Result<T> = std::result::Result<T, Box<Fault>>;

/// The set of inputs that the parser accepts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Grammar {
    /// Any unambiguous formatting.
    #[default]
    Lenient,
    /// Only the problem statement's exact format, within the given limits.
    Strict { max_cases: u64, subtask: Subtask },
}

/// Per-case limits, which may be narrower than the problem statement's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Subtask {
    pub(crate) min_pieces: usize,
    pub(crate) max_pieces: usize,
    /// Whether each kind in [`Kind::ALL`](crate::Kind::ALL) is allowed.
    pub(crate) kinds: [bool; 6],
}

impl Subtask {
    pub(crate) const ANY: Self =
        Self { min_pieces: 1, max_pieces: Square::COUNT, kinds: [true; _] };

    pub(crate) fn allows_piece_count(&self, piece_count: usize) -> bool {
        (self.min_pieces..=self.max_pieces).contains(&piece_count)
    }
}

/// A slice of an input that ends at a case boundary or at the end of the input.
///
/// As an exception, a chunk may end inside a case that already exceeds [`MAX_SPAN`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chunk<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) is_last: bool,
}

impl<'a> Chunk<'a> {
    /// Creates a chunk from `text`. Removes a trailing Ctrl-Z if `is_last` is set and `grammar` is
    /// lenient.
    pub(crate) fn new(text: &'a [u8], is_last: bool, grammar: Grammar) -> Self {
        let allows_eof_marker = is_last && grammar == Grammar::Lenient;
        Self { text: if allows_eof_marker { trim_eof_marker(text) } else { text }, is_last }
    }
}

/// The location of a chunk's start in its input.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ChunkStart {
    pub(crate) position: Position,
    /// The number of cases before the chunk.
    pub(crate) preceding_cases: u64,
    /// T, the number of cases in the whole input.
    pub(crate) total_cases: u64,
}

impl ChunkStart {
    /// A placeholder for a chunk whose location is not yet known. Parse errors are still detected,
    /// but their locations are incorrect.
    pub(crate) const UNKNOWN: Self = Self {
        position: Position { line: 0, column: 0 },
        preceding_cases: 0,
        total_cases: u64::MAX,
    };
}

/// The context of the whitespace between two tokens.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Separator {
    /// The strict grammar requires exactly one LF.
    SingleNewline,
    /// The strict grammar also allows blank lines, if another case follows.
    AfterCase,
}

/// Parses a chunk one token at a time. Line numbers are computed only to report an error.
pub(crate) struct ScalarParser<'a> {
    chunk: Chunk<'a>,
    grammar: Grammar,
    chunk_start: ChunkStart,
    /// The offset of the next byte. Between calls, it is the start of a case or the chunk's end.
    offset: usize,
    /// The offset of the current case, or of the header.
    case_offset: usize,
    /// The 1-based number in the input of the current or last parsed case, or 0 in the header.
    case_number: u64,
}

impl<'a> ScalarParser<'a> {
    pub(crate) fn new(chunk: Chunk<'a>, grammar: Grammar, chunk_start: ChunkStart) -> Self {
        let case_number = chunk_start.preceding_cases;
        Self { chunk, grammar, chunk_start, offset: 0, case_offset: 0, case_number }
    }

    /// Parses the header in `chunk`, which must be the start of an input. Returns the header's
    /// length in bytes and the location of the first case.
    pub(crate) fn parse_header(chunk: Chunk<'a>, grammar: Grammar) -> Result<(usize, ChunkStart)> {
        let mut parser = Self::new(chunk, grammar, ChunkStart::UNKNOWN);
        let case_count = parser.parse_case_count().map_err(|error| match error.cause {
            // Every answer line was parsed as a title line.
            Cause::MissingTotal | Cause::LongHeader if starts_with_answer(chunk.text) => {
                parser.build_error(0, Cause::Answers)
            }
            _ => error,
        })?;
        let position = Position::from_text(&chunk.text[..parser.offset]);
        Ok((parser.offset, ChunkStart { position, preceding_cases: 0, total_cases: case_count }))
    }

    /// Returns the text that has not been parsed yet.
    #[inline]
    pub(crate) fn remaining(&self) -> &'a [u8] {
        &self.chunk.text[self.offset..]
    }

    /// Skips `case_count` complete cases, `len` bytes in total, that a SIMD decoder has accepted.
    pub(crate) fn skip_cases(&mut self, len: usize, case_count: u64) {
        self.offset += len;
        self.case_number += case_count;
    }

    /// Parses the next case into `case` and returns its board, or `None` at the end of the chunk.
    #[inline(always)]
    pub(crate) fn parse_case(&mut self, case: &mut Case) -> Result<Option<Board>> {
        let parsed_cases = self.case_number;
        let total_cases = self.chunk_start.total_cases;
        if self.remaining().is_empty() && (parsed_cases == total_cases || !self.chunk.is_last) {
            return Ok(None);
        }
        self.case_offset = self.offset;
        self.case_number += 1;
        if self.remaining().is_empty() {
            let cause = Cause::MissingCases { total: total_cases, found: parsed_cases };
            return Err(self.build_error(self.offset, cause));
        } else if parsed_cases == total_cases {
            return Err(self.build_error(self.offset, Cause::ExtraCases { total: total_cases }));
        }

        let piece_count = self.parse_piece_count()?;
        let mut board = Board::default();
        case.pieces_mut().clear();
        for index in 0..piece_count {
            self.parse_separator(Separator::SingleNewline)?;
            let piece =
                self.peek_piece().ok_or_else(|| self.build_piece_error(piece_count, index))?;
            if let Grammar::Strict { subtask, .. } = &self.grammar {
                let is_allowed = subtask.kinds[piece.kind as usize];
                self.check_strict_rule(is_allowed, self.offset, Deviation::Kind(piece.kind))?;
            }
            board.place(piece).map_err(|_| self.build_duplicate_square_error(piece.square))?;
            case.pieces_mut().push(piece);
            self.offset += Piece::TEXT_LEN;
        }
        self.parse_separator(Separator::AfterCase)?;
        if starts_with_piece(self.remaining()) {
            return Err(self.build_error(self.offset, Cause::ExtraPiece { size: piece_count }));
        }
        Ok(Some(board))
    }

    /// Skips any title lines and parses T.
    fn parse_case_count(&mut self) -> Result<u64> {
        let has_bom = encoding_rs::Encoding::for_bom(self.remaining()).is_some();
        self.check_strict_rule(!has_bom, 0, Deviation::ByteOrderMark)?;
        let whitespace = self.consume_bytes(scan_whitespace(self.remaining()))?;
        if self.remaining().is_empty() {
            return Err(self.build_error(0, Cause::Empty));
        }
        self.check_no_whitespace(whitespace, 0)?;

        while starts_with_title(self.remaining()) {
            let title_offset = self.offset;
            self.check_strict_rule(false, title_offset, Deviation::Title)?;
            let title = scan_prefix(self.remaining(), |byte| !is_line_end(byte));
            if is_binary(self.consume_bytes(title)?) {
                return Err(self.build_error(title_offset, Cause::Binary));
            }
            self.consume_bytes(scan_whitespace(self.remaining()))?;
        }

        let count_offset = self.offset;
        // The first few bytes of many binary formats are valid text, so look past the first token.
        let prefix = &self.remaining()[..self.remaining().len().min(MAX_EXCERPT_LEN)];
        let missing_cause = if is_binary(prefix) { Cause::Binary } else { Cause::MissingTotal };
        let case_count = self.parse_number(missing_cause, Cause::HugeTotal)?;
        if let Grammar::Strict { max_cases, .. } = self.grammar {
            let is_in_range = (1..=max_cases).contains(&case_count);
            self.check_strict_rule(is_in_range, count_offset, Deviation::Total { max_cases })?;
        }
        self.parse_separator(Separator::SingleNewline)?;
        if starts_with_piece(self.remaining()) {
            return Err(self.build_error(count_offset, Cause::MissingTotal));
        }
        Ok(case_count)
    }

    /// Parses N.
    #[inline(always)]
    fn parse_piece_count(&mut self) -> Result<usize> {
        let piece_count = self.parse_number(Cause::MissingSize, Cause::HugeSize)?;
        if piece_count > Square::COUNT as u64 {
            return Err(self.build_error(self.case_offset, Cause::HugeSize));
        }
        let piece_count = piece_count as usize;
        self.check_strict_rule(piece_count > 0, self.case_offset, Deviation::NoPieces)?;
        if let Grammar::Strict { subtask, .. } = self.grammar {
            let violation =
                Deviation::Size { fewest: subtask.min_pieces, most: subtask.max_pieces };
            self.check_strict_rule(
                subtask.allows_piece_count(piece_count),
                self.case_offset,
                violation,
            )?;
        }
        Ok(piece_count)
    }

    /// Parses a decimal number. Fails with `missing_cause` if the next token is not a number, and
    /// with `overflow_cause` if it overflows a `u64`.
    #[inline(always)]
    fn parse_number(&mut self, missing_cause: Cause, overflow_cause: Cause) -> Result<u64> {
        let offset = self.offset;
        let digits = scan_prefix(self.remaining(), |byte| byte.is_ascii_digit());
        self.consume_bytes(digits)?;
        if digits.is_empty() || !is_token_end(self.remaining()) {
            return Err(self.build_error(offset, missing_cause));
        }
        self.check_strict_rule(!matches!(digits, [b'0', _, ..]), offset, Deviation::LeadingZero)?;
        parse_decimal(digits).ok_or_else(|| self.build_error(offset, overflow_cause))
    }

    /// Returns the next token as a piece, without consuming it. If this returns `None`,
    /// [`Self::build_piece_error`] determines the cause.
    #[inline(always)]
    fn peek_piece(&self) -> Option<Piece> {
        let (text, remaining) = self.remaining().split_first_chunk::<{ Piece::TEXT_LEN }>()?;
        let is_whole_token = is_token_end(remaining);
        let is_letter_case_valid =
            self.grammar == Grammar::Lenient || !text.iter().any(u8::is_ascii_lowercase);
        Piece::from_text(text).ok().filter(|_| is_whole_token && is_letter_case_valid)
    }

    /// Consumes the whitespace after a token. In the strict grammar, it must match `separator`.
    #[inline(always)]
    fn parse_separator(&mut self, separator: Separator) -> Result<()> {
        let offset = self.offset;
        // Fast path for a single LF, which every grammar allows.
        if matches!(self.remaining(), [b'\n', b'!'..=b'~', ..])
            && offset - self.case_offset < MAX_SPAN
        {
            self.offset += 1;
            return Ok(());
        }
        let whitespace = self.consume_bytes(scan_whitespace(self.remaining()))?;
        if self.grammar == Grammar::Lenient {
            return Ok(());
        }
        self.check_strict_rule(!whitespace.is_empty(), offset, Deviation::NoFinalNewline)?;
        let is_between_cases = separator == Separator::AfterCase && !self.is_at_end_of_input();
        let newline_count = scan_prefix(whitespace, |byte| byte == b'\n').len();
        let allowed_len = if is_between_cases { newline_count } else { newline_count.min(1) };
        self.check_no_whitespace(&whitespace[allowed_len..], offset + allowed_len)
    }

    /// Consumes and returns `bytes`, which must be a prefix of the remaining text. Fails if the
    /// header or the current case then exceeds [`MAX_SPAN`].
    #[inline(always)]
    fn consume_bytes(&mut self, bytes: &'a [u8]) -> Result<&'a [u8]> {
        self.offset += bytes.len();
        if self.offset - self.case_offset > MAX_SPAN {
            let cause = if self.case_number == 0 { Cause::LongHeader } else { Cause::LongCase };
            return Err(self.build_error(self.case_offset, cause));
        }
        Ok(bytes)
    }

    fn is_at_end_of_input(&self) -> bool {
        self.chunk.is_last && self.remaining().is_empty()
    }

    /// Fails with `violation` at `offset` if the grammar is strict and `is_valid` is false.
    #[inline(always)]
    fn check_strict_rule(&self, is_valid: bool, offset: usize, violation: Deviation) -> Result<()> {
        if self.grammar == Grammar::Lenient || is_valid {
            return Ok(());
        }
        Err(self.build_error(offset, Cause::Deviation(violation)))
    }

    /// Fails at `offset` if the grammar is strict and `whitespace` is not empty.
    fn check_no_whitespace(&self, whitespace: &[u8], offset: usize) -> Result<()> {
        let violation = match whitespace.first() {
            Some(b'\n') => Deviation::BlankLine,
            Some(b'\r') => Deviation::CarriageReturn,
            _ => Deviation::StraySpace,
        };
        self.check_strict_rule(whitespace.is_empty(), offset, violation)
    }

    /// Builds the error for a token that is not a valid piece, after `parsed_count` of the case's
    /// `piece_count` pieces.
    #[cold]
    fn build_piece_error(&self, piece_count: usize, parsed_count: usize) -> Box<Fault> {
        let remaining = self.remaining();
        if self.chunk.is_last && is_piece_prefix(remaining) {
            return self.build_error(
                self.case_offset,
                Cause::CutOff { size: piece_count, found: parsed_count },
            );
        }
        if remaining.is_empty() || starts_with_number(remaining) {
            // Report the error at N, because the next case may be in another chunk.
            let line = self.compute_position(self.offset).line + 1;
            let cause = Cause::MissingPieces { size: piece_count, found: parsed_count, line };
            return self.build_error(self.case_offset, cause);
        }
        let cause = match Piece::from_text(scan_token(remaining)) {
            Ok(_) => Cause::Deviation(Deviation::LowerCase),
            Err(error) => Cause::BadPiece(error),
        };
        self.build_error(self.offset, cause)
    }

    #[cold]
    fn build_duplicate_square_error(&self, square: Square) -> Box<Fault> {
        let mut pairs = self.chunk.text[self.case_offset..].windows(2);
        let first_offset = pairs.position(|pair| pair.eq_ignore_ascii_case(&square.to_text()));
        let first_offset = self.case_offset + first_offset.unwrap_or(0);
        let first_line = self.compute_position(first_offset).line + 1;
        let line = self.compute_position(self.offset).line + 1;
        self.build_error(self.offset, Cause::RepeatedSquare { square, first_line, line })
    }

    /// Builds a parse error at `offset`. A more specific cause replaces `cause` if the token there
    /// contains binary data or a confusable character.
    #[cold]
    fn build_error(&self, offset: usize, cause: Cause) -> Box<Fault> {
        let text = &self.chunk.text[offset..];
        let is_bom = cause == Cause::Deviation(Deviation::ByteOrderMark);
        let is_binary = !is_bom && is_binary(scan_token(text));
        let Position { line, column } = self.compute_position(offset);
        let (excerpt, highlight) =
            build_excerpt(&self.chunk.text[self.case_offset..], offset - self.case_offset);
        Box::new(Fault {
            input: None,
            line: line + 1,
            column: column + 1,
            case: (self.case_number > 0).then_some(self.case_number),
            cause: match cause {
                _ if is_binary && text.starts_with(b"\x1a") => Cause::EndMark,
                _ if is_binary => Cause::Binary,
                Cause::BadPiece(_) | Cause::MissingSize | Cause::MissingTotal => {
                    find_confusable(text).map_or(cause, Cause::LookAlike)
                }
                _ => cause,
            },
            excerpt,
            highlight,
        })
    }

    /// Converts `offset` in the chunk to a position in the input.
    fn compute_position(&self, offset: usize) -> Position {
        let mut position = self.chunk_start.position;
        position += Position::from_text(&self.chunk.text[..offset]);
        position
    }
}

/// Returns whether `text` is a prefix of a valid piece.
fn is_piece_prefix(text: &[u8]) -> bool {
    let Some(suffix) = b"A1-K".get(text.len()..) else { return false };
    Piece::from_text(&[text, suffix].concat()).is_ok()
}

fn starts_with_answer(text: &[u8]) -> bool {
    text.get(..6).is_some_and(|prefix| prefix.eq_ignore_ascii_case(b"Case #"))
}

/// Returns whether `text` starts with two letters of any script, which identifies a title line.
fn starts_with_title(text: &[u8]) -> bool {
    let prefix = String::from_utf8_lossy(&text[..text.len().min(MAX_EXCERPT_LEN)]);
    prefix.chars().take(2).filter(|character| character.is_alphabetic()).count() == 2
}

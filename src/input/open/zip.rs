//! Visits the members of a zip. A file is read through the zip's directory, and a stream member by member.

use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};

use bzip2::bufread::BzDecoder;
use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use zip::result::ZipError;

use super::failure::explained;
use crate::input::utf8::lossy_text;

type Visit<'a> = &'a mut dyn FnMut(&str, &mut dyn Read) -> io::Result<()>;

const MEMBER: [u8; 4] = *b"PK\x03\x04";
const DESCRIPTOR: [u8; 4] = *b"PK\x07\x08";
/// Offsets in a member's header, after its signature.
const FLAGS_AT: usize = 2;
const METHOD_AT: usize = 4;
const NAME_LENGTH_AT: usize = 22;
const EXTRA_LENGTH_AT: usize = 24;
const ENCRYPTED: u8 = 1;
const SIZE_FOLLOWS: u8 = 1 << 3;
const DEFLATED: u8 = 8;
const BZIP2: u8 = 12;
const ZIP64_FIELD: [u8; 2] = [1, 0];

pub(super) fn read_seekable(file: impl Read + Seek, visit: Visit<'_>) -> io::Result<()> {
    let mut archive = zip::ZipArchive::new(BufReader::new(file))?;
    for index in 0..archive.len() {
        if archive.by_index_raw(index)?.encrypted() {
            return Err(encrypted());
        }
        let mut member = archive.by_index(index).map_err(unreadable)?;
        if member.is_file() {
            let name = lossy_text(member.name_raw()).into_owned();
            visit(&name, &mut member)?;
        }
    }
    Ok(())
}

pub(super) fn read_streamed(reader: &mut dyn BufRead, visit: Visit<'_>) -> io::Result<()> {
    loop {
        let signature = read_array::<4>(reader)?;
        if signature != MEMBER {
            return skip_directory(&mut Cursor::new(signature).chain(reader));
        }
        let header = read_array::<26>(reader)?;
        if header[FLAGS_AT] & ENCRYPTED != 0 {
            return Err(encrypted());
        }
        if header[FLAGS_AT] & SIZE_FOLLOWS != 0 {
            read_member_without_size(reader, &header, visit)?;
            continue;
        }
        let mut whole = Cursor::new([&signature[..], &header].concat()).chain(&mut *reader);
        if let Some(mut member) = zip::read::read_zipfile_from_stream(&mut whole).map_err(unreadable)? {
            let name = lossy_text(member.name_raw()).into_owned();
            visit(&name, &mut member)?;
        }
    }
}

fn encrypted() -> io::Error {
    explained("the zip is encrypted; unpack it with its password first")
}

fn unreadable(error: ZipError) -> io::Error {
    match error {
        ZipError::CompressionMethodNotSupported(method) => explained(format!(
            "the zip uses compression method {method}, not deflate or bzip2; unpack it first"
        )),
        other => other.into(),
    }
}

/// Reads a member whose size comes after its data, as CI services write them. The `zip` crate can do that only
/// by seeking.
fn read_member_without_size(reader: &mut dyn BufRead, header: &[u8; 26], visit: Visit<'_>) -> io::Result<()> {
    let mut field = |at: usize| {
        let mut value = vec![0; u16::from_le_bytes([header[at], header[at + 1]]).into()];
        reader.read_exact(&mut value).map(|()| value)
    };
    let (name, extra) = (lossy_text(&field(NAME_LENGTH_AT)?).into_owned(), field(EXTRA_LENGTH_AT)?);
    let mut checksum = 0;
    if [DEFLATED, BZIP2].contains(&header[METHOD_AT]) {
        let plain: Box<dyn Read> = if header[METHOD_AT] == DEFLATED {
            Box::new(DeflateDecoder::new(&mut *reader))
        } else {
            Box::new(BzDecoder::new(&mut *reader))
        };
        let mut data = CrcReader::new(plain);
        visit(&name, &mut data)?;
        io::copy(&mut data, &mut io::sink())?;
        checksum = data.crc().sum();
    } else if !name.ends_with('/') {
        return Err(explained(format!(
            "{name} is stored with no size, so this zip can only be read as a file of its own"
        )));
    }
    let first = read_array::<4>(reader)?;
    let stated = if first == DESCRIPTOR { read_array::<4>(reader)? } else { first };
    if u32::from_le_bytes(stated) != checksum {
        return Err(io::Error::other(format!("wrong checksum for {name}")));
    }
    // The two sizes follow, which are twice as long in Zip64.
    read_array::<8>(reader)?;
    if extra.starts_with(&ZIP64_FIELD) {
        read_array::<8>(reader)?;
    }
    Ok(())
}

/// Reads past the directory that follows the last member, and fails if the zip is cut short there.
fn skip_directory(reader: &mut dyn Read) -> io::Result<()> {
    const END: &[u8] = b"PK\x05\x06";
    const END_SIZE: usize = 22;
    const WITH_COMMENT: usize = END_SIZE + u16::MAX as usize;
    let mut tail = Vec::new();
    while reader.take(1 << 20).read_to_end(&mut tail)? > 0 {
        tail.drain(..tail.len().saturating_sub(WITH_COMMENT));
    }
    match memchr::memmem::rfind(&tail, END) {
        Some(at) if at + END_SIZE <= tail.len() => Ok(()),
        _ => Err(io::Error::other("the zip has no end")),
    }
}

fn read_array<const N: usize>(reader: &mut dyn BufRead) -> io::Result<[u8; N]> {
    let mut read_array = [0; N];
    reader.read_exact(&mut read_array).map(|()| read_array)
}

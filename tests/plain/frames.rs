//! The container of `docs/formats.md`, written from that page, so that tests can get past the checksums.

pub const SNAPSHOT: &[u8; 8] = b"dbmfSNAP";

const HEADER: usize = 12;

pub fn header(magic: &[u8; 8], version: u32) -> Vec<u8> {
    [&magic[..], &version.to_le_bytes()].concat()
}

pub fn seal(magic: &[u8; 8], version: u32, contents: &[u8]) -> Vec<u8> {
    let mut bytes = header(magic, version);
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(&bytes);
    for payload in contents.chunks(8192).chain([&[][..]]) {
        let frame = [&(payload.len() as u32).to_le_bytes(), payload].concat();
        checksum.update(&frame);
        bytes.extend(frame);
        bytes.extend(checksum.clone().finalize().to_le_bytes());
    }
    bytes
}

/// The payloads of well-formed bytes, joined.
pub fn unseal(bytes: &[u8]) -> Vec<u8> {
    let (mut rest, mut contents) = (&bytes[HEADER..], Vec::new());
    while let Some((len, after)) = rest.split_first_chunk() {
        let (payload, after) = after.split_at(u32::from_le_bytes(*len) as usize);
        contents.extend(payload);
        rest = &after[4..];
    }
    contents
}

/// Numbers in LEB128.
pub fn numbers(numbers: impl IntoIterator<Item = u64>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for mut number in numbers {
        while number >= 128 {
            bytes.push(number as u8 | 128);
            number >>= 7;
        }
        bytes.push(number as u8);
    }
    bytes
}

//! The checksum of stored levels, hulls and compounds.

/// CRC-32 as in zlib and PNG, of the little-endian bytes of `words`. It takes a word at a time, through a table of
/// 1 KiB: a larger one would save nothing on a small processor.
pub(crate) fn checksum(words: impl Iterator<Item = u32>) -> u32 {
    static TABLE: [u32; 256] = {
        let (mut table, mut step) = ([0; 256], 0);
        while step < 8 * 256 {
            let value = if step % 8 == 0 { step as u32 / 8 } else { table[step / 8] };
            table[step / 8] = value >> 1 ^ ((value & 1) * 0xedb8_8320);
            step += 1;
        }
        table
    };
    let byte = |crc: u32| crc >> 8 ^ TABLE[crc as usize & 255];
    !words.fold(!0, |crc, word| byte(byte(byte(byte(crc ^ word)))))
}

/// Writes into the third of `words` the checksum of all the words after it, as stored hulls and compounds have it.
pub(crate) fn seal(words: &mut [[u8; 4]]) {
    if let [_, _, sum, rest @ ..] = words {
        *sum = checksum(rest.iter().map(|&word| u32::from_le_bytes(word))).to_le_bytes();
    }
}

/// Whether the third of `words` is the checksum of all the words after it, as [`seal`] writes it.
pub(crate) fn is_sealed(words: &[[u8; 4]]) -> bool {
    let [_, _, sum, rest @ ..] = words else { return false };
    *sum == checksum(rest.iter().map(|&word| u32::from_le_bytes(word))).to_le_bytes()
}

#[test]
fn the_checksum_is_that_of_zlib() {
    assert_eq!(checksum([*b"1234", *b"5678"].into_iter().map(u32::from_le_bytes)), 0x9ae0_daaf);
}

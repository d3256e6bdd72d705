//! Text for a terminal.

use indicatif::HumanCount;

/// Text from a file or a file's name, kept on one line and unable to steer the terminal.
pub fn plain(text: &str) -> String {
    let shown = |letter: char| if letter.is_control() { letter.escape_default().to_string() } else { letter.into() };
    vgeo_scene::path_of(text).to_string_lossy().chars().map(shown).collect()
}

pub fn count(count: u64) -> String {
    HumanCount(count).to_string()
}

/// A count with its noun, which takes an s unless there is one.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// A [`table`] of names and their values.
pub fn facts<'a>(rows: impl IntoIterator<Item = (&'a str, String)>) -> String {
    table(&rows.into_iter().map(|(name, value)| [name.to_owned(), value]).collect::<Vec<_>>())
}

/// Lines of aligned columns. One that holds only numbers below its first row is set to the right.
pub fn table<Row: AsRef<[String]>>(rows: &[Row]) -> String {
    let rows: Vec<Vec<String>> = rows.iter().map(|row| row.as_ref().iter().map(|cell| plain(cell)).collect()).collect();
    let is_number = |cell: &String| cell.chars().all(|letter| letter.is_ascii_digit() || ",.-".contains(letter));
    let columns: Vec<(usize, bool)> = (0..rows.iter().map(Vec::len).max().unwrap_or(0))
        .map(|column| {
            let cells = || rows.iter().filter_map(|row| row.get(column));
            (cells().map(|cell| cell.chars().count()).max().unwrap_or(0), cells().skip(1).all(is_number))
        })
        .collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&columns).map(|(cell, &(width, right))| match right {
            true => format!("{cell:>width$}  "),
            false => format!("{cell:<width$}  "),
        });
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

//! The Rust side of the comparison that `run` describes.

use dbmf::{FitOptions, Id, Model, Options, Side};

fn id(text: &str) -> Id<'_> {
    text.parse().map_or(text.into(), Id::Key)
}

fn print(stage: &str, model: &Model) {
    for factor in model.factors() {
        for (side, name) in [(Side::Rows, "row"), (Side::Columns, "column")] {
            for member in factor.members(side) {
                let member = match member {
                    Id::Key(key) => key.to_string(),
                    Id::Name(name) => String::from_utf8_lossy(name).into_owned(),
                };
                println!("{stage} {} {name} {member}", factor.id());
            }
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = std::io::read_to_string(std::io::stdin())?;
    let cells: Vec<_> = text.lines().filter_map(|line| line.split_once('\t')).collect();
    let mut options = Options::new(12);
    options.seed = std::env::args().nth(1).ok_or("usage: same-factors SEED < STREAM")?.parse()?;
    let mut model = Model::new(options)?;
    for (row, column) in &cells {
        model.add(id(row), id(column))?;
    }
    print("streamed", &model);
    for (row, column) in &cells[..cells.len() / 4] {
        model.remove(id(row), id(column));
    }
    model.refine(None, None);
    print("thinned", &model);
    model.fit(&FitOptions::default(), None)?;
    print("fitted", &model);
    Ok(())
}

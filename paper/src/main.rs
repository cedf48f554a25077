//! The command that reruns the paper.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum, value_parser};
use cpu_time::ProcessTime;
use dbmf_paper::published::DATA_SETS;
use dbmf_paper::real::Log;
use dbmf_paper::{figures, synthetic, tables};
use rayon::prelude::*;

/// Reruns the experiments of "Dynamic Boolean Matrix Factorizations": prints its tables and draws its figures.
///
/// The real data is lastfm.tsv, movielens2k.tsv and delicious.tsv in the folder DBMF_DATA. What is absent is skipped.
#[derive(Parser)]
struct Arguments {
    /// Run only this part
    #[arg(long, value_name = "PART")]
    only: Option<Part>,
    /// Synthetic matrices for each point
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    matrices: u32,
    /// The folder for the figures
    #[arg(long, value_name = "FOLDER", default_value = "target/paper")]
    figures: PathBuf,
    /// Also renew the tables of this Markdown page
    #[arg(long, value_name = "FILE")]
    page: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Part {
    Synthetic,
    Real,
}

fn main() -> Result<()> {
    let (arguments, began) = (Arguments::parse(), Instant::now());
    let wanted = |part| arguments.only.is_none_or(|only| only == part);
    let folder = &arguments.figures;
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let sets = DATA_SETS.into_iter().filter(|_| wanted(Part::Real));
    let logs = sets.filter_map(|set| Log::find(set).transpose()).collect::<Result<Vec<_>>>()?;

    let (results, points) = rayon::join(
        || logs.par_iter().map(Log::run).collect::<Result<Vec<_>>>(),
        || wanted(Part::Synthetic).then(|| synthetic::run(arguments.matrices)).transpose(),
    );
    let (mut tables, mut drawn) = (Vec::new(), Vec::new());
    if let Some(points) = points? {
        tables.push(tables::synthetic(&points));
        drawn.extend([(1, figures::absolute(&points)?), (2, figures::relative(&points)?)]);
    }
    let results = results?;
    if !results.is_empty() {
        tables.extend(tables::real(&results));
        drawn.push((3, figures::over_time(&results)?));
    }

    tables.iter().for_each(|table| println!("## {}\n\n{}", table.title, table.markdown));
    for (number, svg) in drawn {
        let path = folder.join(format!("figure-{number}.svg"));
        fs::write(&path, svg).with_context(|| format!("cannot write {}", path.display()))?;
        eprintln!("drew {}", path.display());
    }
    if let Some(path) = &arguments.page {
        let renew = || -> Result<()> {
            let page = tables.iter().try_fold(fs::read_to_string(path)?, |page, table| table.placed_in(&page))?;
            Ok(fs::write(path, page)?)
        };
        renew().with_context(|| format!("cannot renew {}", path.display()))?;
    }
    let (wall, cpu) = (began.elapsed().as_secs_f64(), ProcessTime::now().as_duration().as_secs_f64());
    eprintln!("took {wall:.0} s, and {cpu:.0} s of CPU time on {} threads", rayon::current_num_threads());
    Ok(())
}

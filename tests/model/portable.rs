//! Results that must be the same everywhere. The scripts compare what this prints across CPUs and targets.

use dbmf::{Event, FitOptions, Kernel, Memory, Method, Model, Options, Rank, Request, Scorer, Workspace};
use dbmf_planted::Random;

use crate::plain::trial::snapshot;

/// Checksums of snapshots, blobs and scores along one history.
fn history(options: Options, kernel: Kernel) -> Vec<u32> {
    let (mut model, random, mut checksums) = (Model::new(options).unwrap(), &mut Random::new(1), Vec::new());
    model.set_kernel(kernel);
    model.set_bloom(Some(0.01)).unwrap();
    let mut note = |model: &Model| {
        let (scorer, workspace) =
            (Scorer::new(model, Memory::default(), None).unwrap(), Workspace::new(Memory::default()));
        let mut workspace = workspace.unwrap();
        let offers = scorer.recommend(model, 3, Request::top(10), &mut workspace).unwrap();
        let scores: Vec<_> = offers.map(|offer| (offer.column, offer.score.to_bits())).collect();
        let figures = format!("{scores:?} {}", model.description_length().to_bits());
        let parts = [snapshot(model), model.bloom().unwrap().to_bytes().unwrap(), figures.into_bytes()];
        checksums.push(crc32fast::hash(&parts.concat()));
    };
    for _ in 0..12_000 {
        let (group, noise) = (random.below(options.rank.most().min(80)), random.chance(0.1));
        let row = u64::from(group * 5 + random.below(12));
        let column = format!("item {}", if noise { random.below(300) } else { group * 3 + random.below(8) });
        let (row, column) = (row.into(), column.as_str().into());
        model.update(if random.chance(0.85) { Event::Add(row, column) } else { Event::Remove(row, column) }).unwrap();
    }
    note(&model);
    for method in [Method::Panda, Method::Mdl, Method::Asso, Method::Search] {
        model.fit(&FitOptions { tau: Some(0.6), budget: Some(1_000_000), ..FitOptions::new(method) }, None).unwrap();
        note(&model);
        model.refine(None, None);
        note(&model);
    }
    checksums
}

#[test]
fn every_kernel_gives_the_same_bytes() {
    println!("\nkernel {}", Kernel::best().name());
    let [mut costly, mut tiling] = [Options::new(70), Options::new(5)];
    (costly.miss_cost, tiling.tiling) = (3, true);
    for options in [Options::new(12), Options::new(Rank::Auto { max: 20 }), costly, tiling] {
        let histories: Vec<_> = Kernel::available().map(|kernel| history(options, kernel)).collect();
        assert!(histories.iter().all(|history| *history == histories[0]));
        println!("checksums {:08x?}", histories[0]);
    }
}

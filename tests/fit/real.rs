//! The published figures, on the public data sets in `DBMF_DATA`.

use dbmf::{FitOptions, Method, Model, Options, Rank};

use crate::data::fitted;

fn fit_file(name: &str, rank: impl Into<Rank>, how: FitOptions) -> Option<Model> {
    Some(fitted(&dbmf_planted::data_set(name)?, Options::new(rank), how))
}

#[test]
fn asso_has_the_errors_of_an_independent_implementation() {
    let at_six_tenths = FitOptions { tau: Some(0.6), ..FitOptions::new(Method::Asso) };
    for (name, how, error) in
        [("lastfm", FitOptions::new(Method::Asso), 41_978), ("movielens2k", at_six_tenths, 682_877)]
    {
        let Some(model) = fit_file(name, 30, how) else { return };
        assert_eq!(model.stats().error, error, "{name}");
    }
}

#[test]
fn mdl_has_the_rank_and_length_of_an_independent_implementation() {
    let Some(model) = fit_file("lastfm", Rank::AUTO, FitOptions::new(Method::Mdl)) else { return };
    assert_eq!((model.stats().rank, model.stats().error), (292, 13_824));
    assert!((model.description_length() - 376_076.0).abs() < 2.0);
}

#[test]
fn panda_is_within_three_percent_of_the_paper() {
    for (name, error) in [("lastfm", 51_599), ("movielens2k", 717_325)] {
        let Some(model) = fit_file(name, 30, FitOptions::new(Method::Panda)) else { return };
        assert!(model.stats().error <= error * 103 / 100, "{name}");
    }
}

#[test]
fn the_search_beats_the_best_other_programs() {
    for (name, error) in [("lastfm", 41_978), ("mushroom", 49_866), ("americas_small", 5_756)] {
        let Some(model) = fit_file(name, 30, FitOptions::default()) else { return };
        assert!(model.stats().error <= error, "{name}");
    }
}

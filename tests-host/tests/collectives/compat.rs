//! The functions of `compat`, with disjoint masks and callers outside their own.

use tests_host::each_simulated;
use tests_model::{Group, Number, Op, Plain, Shuffle, Verb, pick};

use crate::suite::{calls, check_calls, rng_for, some};

#[test]
fn warp_functions() {
    use Verb::{Active, All, Any, Ballot, MatchAll, MatchAny, Reduce};
    each_simulated(|gpu| {
        let mut rng = rng_for(gpu, 1);
        let matches = [Plain::U32, Plain::U64]
            .map(|t| [MatchAny(t), MatchAll(t)])
            .concat();
        let mut all = calls(Group::Warp(None), matches.iter().copied().chain([Active]));

        let mut words = Op::with_types();
        words.retain(|(_, number)| matches!(number, Number::U32 | Number::I32));
        for mask in [
            None,
            Some(u64::MAX),
            Some(0xFFFF_FFFF),
            Some(0x0F00_00F0_F0F0_00FF),
        ] {
            let group = Group::Masked { mask, width: None };
            let mut verbs = vec![Ballot, Any, All];
            let mut pairs = some(&mut rng, 2, Op::with_types());
            if mask.is_none() {
                verbs.extend(&matches);
                pairs.extend(&words);
            } else {
                verbs.extend(some(&mut rng, 2, matches.clone()));
            }
            verbs.extend(pairs.into_iter().map(|(op, number)| Reduce(op, number, 1)));
            all.extend(calls(group, verbs));
        }

        for kind in Shuffle::ALL {
            let constant = Some(1 << rng.u32(1..8));
            for width in [None, constant] {
                let mask = None;
                for group in [Group::Warp(width), Group::Masked { mask, width }] {
                    let plain = pick(&mut rng, &Plain::SMALL);
                    let arguments = [None, Some(rng.u32(1..20))];
                    all.extend(calls(
                        group,
                        arguments.map(|by| Verb::Shuffle(kind, plain, by)),
                    ));
                }
            }
        }
        check_calls(gpu, all);
    });
}

"""Fits search's confidence, and reports it on each data set with the weights that were fitted without that set.

python -m benchmarks.routing.fit DATA_FOLDER [--encoder NAME] [--second-encoder NAME] [--write]
"""

import argparse
import asyncio
import json
import random
import threading
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np

from benchmarks.routing.cases import FITTED, Case, Message, make_cases
from benchmarks.routing.sets import ROOT, SCRATCH, percent
from threadkeep.core.settings import SearchSettings
from threadkeep.search import AgentTexts, confidence, rule, second_opinion
from threadkeep.search.confidence import Model, Ranking, Regression
from threadkeep.search.evaluation import Share
from threadkeep.search.index import Index
from threadkeep.search.indexes import load_or_convert
from threadkeep.search.reader import Reader

REFUSE_BELOW = {"english": 0.35, "multilingual": 0.2}
"""Refusing a valid request is worse than taking one that is off topic. More so across languages, where an author
cannot see what is refused, and add examples for it."""
ASK_BELOW = 0.62
"""At this level, search asks on about one in seven first messages of the whole public sets."""
REPLY_AS_FIRST_MESSAGE = 0.1
"""What a reply such as "yes" counts for as a message to refuse: few conversations begin with one."""
WHOLE = "whole", "company", "home"
COLUMNS = "Valid refused", "Out of scope refused", "Asked", "Wrong, unasked", "Switches", "Stays"


@dataclass(frozen=True)
class Row:
    """A message, with the rankings of its readings in one catalogue."""

    case: Case
    message: Message
    rankings: list[Ranking]


class Measurer:
    """Ranks messages as a server does."""

    def __init__(self, encoder):
        self._encoder = load_or_convert(encoder, "--encoder", Path.cwd())
        self._encoder.encode_tokens = cache(self._encoder.encode_tokens)

    def all_rows(self, folder):
        cases = make_cases(folder, self.mistakes, multilingual=self._encoder.kind == "multilingual")
        chance = random.Random(0)
        return [row for case in cases for row in self.rows(case.with_cues(chance))]

    def rows(self, case):
        entries = [AgentTexts(agent["name"], agent["description"], tuple(agent["examples"])) for agent in case.agents]
        index = Index(entries, self._encoder, SCRATCH / "routing-cache", threading.Event())

        async def encode(text):
            return index.read(text, None)

        async def row(message):
            reader = Reader(message.text, index, encode, with_examples=False)
            return Row(case, message, [await reader.rank(text) for text in rule.readings(message.text, message.last)])

        async def rows():
            return [await row(message) for message in case.messages]

        return [each for each in asyncio.run(rows()) if each.rankings]

    def reviewed(self, rows):
        """The first messages of the whole sets, with this encoder's second opinion where a server would ask for it."""
        for _, group in groupby((row for row in rows if row.case.kind in WHOLE), lambda row: id(row.case)):
            firsts = [row for row in group if not row.message.last]
            unsure = [row.message for row in firsts if second_opinion.is_wanted(row.rankings[0], 1)]
            second = {row.message: row.rankings[0] for row in self.rows(replace(firsts[0].case, messages=unsure))}
            print(f"{firsts[0].case.origin}: a second opinion on {len(unsure)} of {len(firsts)} first messages")
            for row in firsts:
                other = second.get(row.message)
                rankings = [second_opinion.blended(row.rankings[0], other)] if other else row.rankings
                yield Row(replace(row.case, kind=f"{row.case.kind}, second opinion"), row.message, rankings)

    def mistakes(self, agents, requests):
        rows = self.rows(Case("", "", agents, requests))
        return [row.message for row in rows if row.rankings[0].candidates[0].agent != row.message.agent]


def fit(rows):
    samples = _scope_samples(rows), _right_samples(rows), _switch_samples(rows), _again_samples(rows)
    return Model(*map(_regression, samples), REFUSE_BELOW[rows[0].rankings[0].encoder], ASK_BELOW)


def _scope_samples(rows):
    for row in rows:
        message, ranking = row.message, row.rankings[0]
        is_right = ranking.candidates[0].agent == message.agent
        if _is_first_request(row) and is_right:
            label, weight = True, 1
        elif message.agent is None:
            label, weight = False, 1
        elif not message.is_request and not is_right:
            label, weight = False, REPLY_AS_FIRST_MESSAGE
        else:
            continue
        wording = confidence.wording_features(ranking.text)
        yield row, confidence.scope_features(ranking, ranking.candidates[0], wording), label, weight


def _right_samples(rows):
    for row in filter(_is_first_request, rows):
        best, *rivals = row.rankings[0].candidates
        yield row, confidence.right_features(best, rivals), best.agent == row.message.agent, 1


def _switch_samples(rows):
    """Of each message, the reading that leads furthest away. Those that lead to a third agent say nothing."""
    for row in rows:
        agent, last = row.message.agent, row.message.last
        if last and (away := [each for each in row.rankings if each.candidates[0].agent != last]):
            ranking = max(away, key=lambda each: each.candidates[0].score - each.score_of(last))
            best, wording = ranking.candidates[0], confidence.wording_features(ranking.text)
            if agent in (best.agent, last):
                features = confidence.switch_features(ranking, best, wording, last, row.message.cues, row.rankings)
                yield row, features, agent != last, 1


def _again_samples(rows):
    for row in rows:
        message = row.message
        if message.last and message.agent == message.last:
            ranking = max(row.rankings, key=lambda each: each.score_of(message.last))
            if last := ranking.of(message.last):
                wording = confidence.wording_features(ranking.text)
                yield row, confidence.again_features(ranking, last, wording), message.is_request, 1


def _regression(samples):
    """Logistic regression by Newton's method, with a slight pull towards zero."""
    rows, features, labels, weights = zip(*samples, strict=True)
    x, y = np.array([[1, *each.values()] for each in features], float), np.array(labels, float)
    weights = np.array(weights) * _catalogue_weights(rows)
    fitted = np.zeros(x.shape[1])
    for _ in range(12):
        p = (1 + np.tanh(x @ fitted / 2)) / 2
        curvature = (x.T * (weights * p * (1 - p))) @ x + np.eye(len(fitted))
        fitted -= np.linalg.solve(curvature, x.T @ (weights * (p - y)) + fitted)
    return Regression(zip(["bias", *features[0]], fitted.round(2).tolist(), strict=True))


def _catalogue_weights(rows):
    """Large catalogues count for more, but not in proportion. Ours, which are like most projects, count for half."""
    weights = np.array([len(row.case.messages) ** -0.5 for row in rows])
    is_own = np.array([row.case.origin == "own" for row in rows])
    if is_own.any() and not is_own.all():
        weights[is_own] *= weights[~is_own].sum() / weights[is_own].sum()
    return weights / weights.mean()


def _is_first_request(row):
    return bool(row.message.agent and not row.message.last)


def _decide(row, model):
    return rule.judge(row.rankings, model, row.message.last, row.message.cues, strictness=1, limit=3).decision


def report(rows, reviewed=()):
    """Prints each set's figures, from a model that has seen neither its catalogues nor its messages.

    Nothing is fitted to the `reviewed` rows.
    """
    table, bands = defaultdict(lambda: defaultdict(Share)), defaultdict(list)
    for left_out in dict.fromkeys(row.case.origin for row in rows):
        model = fit([row for row in rows if left_out not in (row.case.origin, row.message.origin)])
        for row in (row for row in (*rows, *reviewed) if row.case.origin == left_out):
            decision = _decide(row, model)
            for column, counts in _outcomes(row, decision).items():
                table[left_out, row.case.kind][column].add(counts)
            if decision.confidence and not row.message.last:
                bands[min(4, int(5 * decision.confidence))].append(
                    (decision.confidence, decision.agent == row.message.agent)
                )
    print("| Left out | Catalogues |", " | ".join(COLUMNS), "|\n" + "|---" * (2 + len(COLUMNS)) + "|")
    for names, shares in table.items():
        print("|", " | ".join([*names, *(percent(shares[column]) for column in COLUMNS)]), "|")
    print("\n| First messages | Mean confidence | Right |\n|---|---|---|")
    for _, pairs in sorted(bands.items()):
        print("| {} | {:.0%} | {:.0%} |".format(len(pairs), *np.mean(pairs, axis=0)))


def _outcomes(row, decision):
    message, is_right = row.message, decision.agent == row.message.agent
    if message.last:
        return {"Stays" if message.agent == message.last else "Switches": is_right}
    if message.agent is None:
        return {"Out of scope refused": decision.agent is None}
    is_wrong = not (is_right or decision.tied or decision.agent is None)
    return {"Valid refused": decision.agent is None, "Asked": decision.tied, "Wrong, unasked": is_wrong}


def write(model, encoder_kind):
    file = ROOT / "src" / "threadkeep" / "search" / confidence.FILE
    entries = json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
    weights = {name: getattr(model, name) for name in ("in_scope", "right", "switch", "again")}
    entries[encoder_kind] = {"refuse_below": model.refuse_below, "ask_below": model.ask_below, "weights": weights}
    file.write_text(json.dumps(entries, indent=2) + "\n", encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.routing.fit", description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help=f"a folder with the sets {', '.join(FITTED)}")
    parser.add_argument("--encoder", default=SearchSettings().encoder)
    parser.add_argument("--second-encoder", help="also report the whole sets with this one's second opinion")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights for this kind of encoder")
    arguments = parser.parse_args()
    rows = Measurer(arguments.encoder).all_rows(arguments.data)
    report(rows, [*Measurer(arguments.second_encoder).reviewed(rows)] if arguments.second_encoder else ())
    if arguments.write:
        write(fit(rows), rows[0].rankings[0].encoder)


if __name__ == "__main__":
    main()

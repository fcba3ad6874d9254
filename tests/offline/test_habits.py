import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.offline_prose import voices

from samehand.judges.offline.habits import VoiceHabits
from samehand.text.language import LANGUAGES

PLAIN = "We walked to the mill and back before noon. The road was dry and the dog came with us. "
VOICE = VoiceHabits([PLAIN * 22] * 8, "en")


def named(habits, description):
    return next(habit for habit in habits if habit.description == description)


def test_an_overused_habit_has_both_rates_and_its_worst_sentence():
    worst = "It rained; we ran; we hid; we waited; we left."
    draft = (PLAIN + "It rained; we ran. ") * 10 + worst
    habit = named(VOICE.compare(draft, 10), "semicolons")
    assert (habit.voice_rate, habit.unit) == (0, "per 1,000 words")
    assert habit.draft_rate == pytest.approx(1000 * 14 / len(draft.split()))
    assert draft[habit.start : habit.end] == worst
    assert "full stops" in habit.advice


def test_a_missing_habit_points_where_it_could_go():
    voice = VoiceHabits([(PLAIN + "We don't mind. ") * 20] * 8, "en")
    draft = PLAIN * 20 + "We do not mind."
    habit = named(voice.compare(draft, 10), "contractions")
    assert habit.draft_rate == 0 < habit.voice_rate
    assert draft[habit.start : habit.end] == "We do not mind."


def test_long_sentences_are_named():
    draft = PLAIN.replace(". The", " and the") * 20
    habit = named(VOICE.compare(draft, 10), "sentence length")
    assert (habit.draft_rate, habit.voice_rate) == (20, 9.5)


def test_a_draft_like_the_voice_gets_no_advice():
    assert VOICE.compare(PLAIN * 20, 5) == []


@pytest.mark.parametrize("lang", LANGUAGES)
def test_other_voices_get_more_advice_than_the_voice_itself(lang):
    own = others = 0
    for voice, other in zip(voices(lang), voices(lang)[1:], strict=False):
        habits = VoiceHabits(voice[1:], lang)
        own += len(habits.compare(voice[0], 20))
        others += len(habits.compare(other[0], 20))
    assert others > 2 * own


@given(st.text(st.sampled_from(list("ab I;,.!?—(\n的。")), max_size=400), st.integers(0, 6))
def test_every_place_lies_in_the_draft(draft, most):
    habits = VOICE.compare(draft, most)
    assert len(habits) <= most
    assert all(0 <= habit.start < habit.end <= len(draft) for habit in habits)

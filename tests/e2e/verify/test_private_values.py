"""decant verify shows no value that the job masks."""

from harness import job, stream_reader, text_writer

CARD = "4111222233334444"


def test_a_target_row_that_was_never_masked_is_shown_masked(decant, target):
    reader = stream_reader([("long", 7), ("string", CARD)])
    mask = {"name": "dx_mask", "parameter": {"columnIndex": 1, "paras": ["6", "4"]}}
    decant.run(job(reader, text_writer(target))).ok()

    result = decant("verify", job(reader, text_writer(target), transformer=[mask])).failed()

    assert '["7", ******]' in result.stdout
    assert CARD not in result.output

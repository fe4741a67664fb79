def test_a_copy_in_the_separator_is_uninformative(hyperdo, tmp_path):
    path = tmp_path / "copy.csv"
    path.write_text("X,Y,Z\n" + "0,0,0\n0,1,0\n1,1,1\n1,0,1\n1,1,1\n" * 20)
    [test] = hyperdo.json("check", "X -> Z -> Y", path)["tests"]
    assert (test["statistic"], test["df"], test["p_value"], test["rejected"]) == (0, 0, None, False)
    assert "uninformative" in hyperdo.text("check", "X -> Z -> Y", path)
    assert "nothing to test" in hyperdo.text("check", "X -> Y", path)


def test_options_for_the_other_kind_of_input_are_refused(hyperdo):
    model, data = "examples/kidney_stones.json", "examples/new_patients.csv"
    assert "--alpha" in hyperdo.error(2, "check", model, "--alpha", "0.1")
    assert "--tolerance" in hyperdo.error(2, "check", model, data, "--tolerance", "0.1")
    assert "between 0 and 1" in hyperdo.error(2, "check", model, data, "--alpha", "5")

from roost.app.repo.path_index import PathIndex


async def test_a_large_index_finds_folders_names_and_scattered_letters():
    many = (f"src/Part{n % 40}/a_module_with_a_long_name_{n}.py" for n in range(12_000))
    paths = [
        *sorted(many),
        "src/a/b/Module.py",
        "src/a/b/Zebra_quilt.py",
        "two\nlines",
        "vendored/",
    ]
    index = PathIndex("".join(f"{path}\0" for path in paths).encode())
    assert await index.find("src/a/", 2) == ["src/a/b/", "src/a/b/Module.py"]
    assert await index.find("module", 1) == ["src/a/b/Module.py"]
    assert await index.find("zbqlt", 9) == ["src/a/b/Zebra_quilt.py"]
    assert await index.find("vend", 9) == ["vendored/"]
    assert await index.find("lines", 9) == []

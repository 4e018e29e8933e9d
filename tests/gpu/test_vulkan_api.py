"""The driver's own declarations of Vulkan are those of the real header."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
OURS = "runtime/drivers/vulkan/api.h"
THEIRS = "vulkan/vulkan.h"

SAME_PROTOTYPES = """
#include "runtime/drivers/vulkan/functions.h"
#define CHECK(Result, name, parameters) \
    _Static_assert(__builtin_types_compatible_p(Result(*) parameters, PFN_##name), #name);
VULKAN_LOADER_FUNCTIONS(CHECK) VULKAN_INSTANCE_FUNCTIONS(CHECK) VULKAN_DEVICE_FUNCTIONS(CHECK)
"""


def facts():
    """An expression for each constant, each type's size, and each named field's offset and size."""
    text = (ROOT / OURS).read_text().replace("    CHAINED;", "sType; pNext;")
    yield from re.findall(r"^ +(VK_\w+) =", text, re.MULTILINE)
    yield from (f"sizeof({name})" for name in re.findall(r"(?:^typedef \w+ |^HANDLE\()(Vk\w+)[;)]", text, re.MULTILINE))
    for body, record in re.findall(r"typedef struct \{(.*?)\} (\w+);", text, re.DOTALL):
        yield from (f"sizeof({record})", f"_Alignof({record})")
        for field in re.findall(r"(\w+)(?:\[\d+\])?;", body):
            if not field.startswith("unused"):
                yield from (f"offsetof({record}, {field})", f"sizeof((({record} *)0)->{field})")


def output_of(folder, header, declarations, body):
    source = f"#include <stdio.h>\n#include <{header}>\n{declarations}\nint main(void) {{\n{body}\n}}\n"
    subprocess.run(["cc", f"-I{ROOT}", "-xc", "-", "-o", folder / "probe"], input=source, text=True, check=True)
    return subprocess.run([folder / "probe"], capture_output=True, text=True, check=True).stdout.splitlines()


def test_numbers_layouts_and_prototypes_match(tmp_path):
    body = "\n".join(f'printf("{fact} %lld\\n", (long long)({fact}));' for fact in facts())
    ours = output_of(tmp_path, OURS, "", body)
    assert "offsetof(VkSubmitInfo, pCommandBuffers) 48" in ours
    assert ours == output_of(tmp_path, THEIRS, SAME_PROTOTYPES, body)

#include "probes/program/binary.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/text.h"

static char *read_interpreter(const struct binary *binary)
{
    const struct bytes *file = &binary->file;
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP && segment.p_offset < file->length &&
            segment.p_filesz <= file->length - segment.p_offset)
            return xstrndup(file->data + segment.p_offset, segment.p_filesz);
    return NULL;
}

static void read_symbol_table(struct binary *binary, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym entry;

    for (int i = 1; data && gelf_getsym(data, i, &entry); i++) {
        const char *name = elf_strptr(binary->elf, header->sh_link, entry.st_name);

        if (!name || GELF_ST_TYPE(entry.st_info) == STT_FILE)
            continue;
        *ARRAY_PUSH(binary->symbols, binary->symbol_count) = (struct symbol){
            .name = name,
            .defined = entry.st_shndx != SHN_UNDEF,
            .dynamic = header->sh_type == SHT_DYNSYM,
            .global = GELF_ST_BIND(entry.st_info) == STB_GLOBAL,
            .function = GELF_ST_TYPE(entry.st_info) == STT_FUNC,
            .address = entry.st_value,
            .size = entry.st_size,
        };
    }
}

static void read_symbols(struct binary *binary)
{
    GElf_Shdr header;

    binary->stripped = true;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
        if (!gelf_getshdr(section, &header))
            continue;
        if (header.sh_type == SHT_SYMTAB)
            binary->stripped = false;
        if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
            read_symbol_table(binary, section, &header);
    }
}

int binary_open(const char *path, struct binary **out, struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    SCOPED(binary) binary = xcalloc(1, sizeof(*binary));
    struct stat info;
    GElf_Ehdr header;

    if (fd < 0 || fstat(fd, &info) < 0)
        return error_errno(err, "cannot read %s", path);
    elf_version(EV_CURRENT);
    /* Private, because decompressing a section rewrites its header. */
    binary->elf = S_ISREG(info.st_mode) ? elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL) : NULL;
    if (!binary->elf || !gelf_getehdr(binary->elf, &header) ||
        !(binary->file.data = elf_rawfile(binary->elf, &binary->file.length)))
        return error_set(err, ENOEXEC, "%s is not an ELF file", path);
    elf_cntl(binary->elf, ELF_C_FDDONE);
    binary->status = info;
    binary->machine = header.e_machine;
    binary->interpreter = read_interpreter(binary);
    binary->changes_user = (info.st_mode & S_ISUID && info.st_uid != getuid()) ||
                           (info.st_mode & S_ISGID && info.st_gid != getgid());
    read_symbols(binary);
    *out = TAKE(binary);
    return 0;
}

void binary_free(struct binary *binary)
{
    if (!binary)
        return;
    elf_end(binary->elf);
    free(binary->interpreter);
    free(binary->symbols);
    free(binary);
}

/* The first match is the one in .dynsym, if there is one: linkers put that table first. */
const struct symbol *binary_symbol(const struct binary *binary,
                                   bool (*matches)(const char *name, const char *text),
                                   const char *text)
{
    for (size_t i = 0; i < binary->symbol_count; i++)
        if (matches(binary->symbols[i].name, text))
            return &binary->symbols[i];
    return NULL;
}

bool binary_is_library(const struct binary *binary)
{
    GElf_Ehdr file;

    return !binary->interpreter && gelf_getehdr(binary->elf, &file) && file.e_type == ET_DYN;
}

bool binary_defines(const struct binary *binary, const char *name)
{
    const struct symbol *symbol = binary_symbol(binary, text_equal, name);

    return symbol && symbol->defined;
}

bool binary_exports(const struct binary *binary, const char *name)
{
    const struct symbol *symbol = binary_symbol(binary, text_equal, name);

    return symbol && symbol->defined && symbol->dynamic;
}

bool binary_imports(const struct binary *binary, const char *name)
{
    const struct symbol *symbol = binary_symbol(binary, text_equal, name);

    return symbol && !symbol->defined && symbol->global;
}

struct bytes binary_section(const struct binary *binary, const char *name)
{
    GElf_Shdr header;
    size_t names;

    if (elf_getshdrstrndx(binary->elf, &names) < 0)
        return (struct bytes){0};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            !text_equal(elf_strptr(binary->elf, names, header.sh_name), name))
            continue;
        if (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0)
            break;
        const Elf_Data *data = elf_getdata(section, NULL);
        if (data && data->d_buf)
            return (struct bytes){data->d_buf, data->d_size, header.sh_addr};
    }
    return (struct bytes){0};
}

/* `names` are equally long. Where `one` has the first, `other` may have the second. */
static bool bytes_alike(const char *one, const char *other, size_t length,
                        const char *const names[static 2])
{
    const size_t skipped = strlen(names[0]);

    for (size_t at = 0; at < length;) {
        const char *name = skipped ? memmem(one + at, length - at, names[0], skipped) : NULL;
        const size_t end = name ? (size_t)(name - one) : length;

        if (memcmp(one + at, other + at, end - at) != 0 ||
            (name && memcmp(other + end, names[1], skipped) != 0))
            return false;
        at = end + skipped;
    }
    return true;
}

void bytes_rename(char *data, size_t length, const char *name, const char *other)
{
    const size_t name_length = strlen(name);

    for (char *at = data; at && (at = memmem(at, length - (size_t)(at - data), name, name_length));
         at += name_length)
        memcpy(at, other, name_length);
}

/* Go notes the commit between these two marks, in its constants and in a section of its own. */
static bool content_alike(const char *one, const char *other, size_t length,
                          const char *const names[static 2])
{
    static const char opening[] =
        "\x30\x77\xaf\x0c\x92\x74\x08\x02\x41\xe1\xc1\x07\xe6\xd6\x18\xe6path\t";
    static const char closing[] = "\xf9\x32\x43\x31\x86\x18\x20\x72";
    const char *end = one + length, *from = memmem(one, length, opening, sizeof opening - 1);
    const char *to = from ? memmem(from, (size_t)(end - from), closing, sizeof closing - 1) : NULL;

    if (!to)
        return bytes_alike(one, other, length, names);
    return bytes_alike(one, other, (size_t)(from - one), names) &&
           bytes_alike(to, other + (to - one), (size_t)(end - to), names);
}

static Elf_Scn *next_loaded(const struct binary *binary, Elf_Scn *section, GElf_Shdr *header)
{
    while ((section = elf_nextscn(binary->elf, section)))
        if (gelf_getshdr(section, header) && header->sh_flags & SHF_ALLOC &&
            header->sh_type != SHT_NOTE)
            break;
    return section;
}

static bool sections_alike(const struct binary *one, const struct binary *other,
                           const char *const names[static 2])
{
    GElf_Shdr left_header, right_header;
    Elf_Scn *left = next_loaded(one, NULL, &left_header);
    Elf_Scn *right = next_loaded(other, NULL, &right_header);

    for (; left && right; left = next_loaded(one, left, &left_header),
                          right = next_loaded(other, right, &right_header)) {
        const Elf_Data *a = elf_rawdata(left, NULL), *b = elf_rawdata(right, NULL);

        if (!a || !b || left_header.sh_addr != right_header.sh_addr || a->d_size != b->d_size ||
            (a->d_buf && b->d_buf && !content_alike(a->d_buf, b->d_buf, a->d_size, names)))
            return false;
    }
    return !left && !right;
}

const char *binary_extra_section(const struct binary *binary, const struct binary *other)
{
    size_t names = 0;
    GElf_Shdr header;

    elf_getshdrstrndx(binary->elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(binary->elf, names, header.sh_name) : NULL;

        if (name && header.sh_size && header.sh_type != SHT_NOBITS && !strstr(name, "debug") &&
            !TEXT_ANY(text_starts, name, ".gdb_index", ".stab") &&
            !binary_section(other, name).data)
            return name;
    }
    return NULL;
}

/* A packer appends its payload behind the sections and their table, where a linker ends a file. */
static bool uses_more_than_loaded(const struct binary *binary)
{
    GElf_Ehdr file;
    GElf_Shdr header;

    /* An object file has its calls and references outside the sections that are loaded. */
    if (!gelf_getehdr(binary->elf, &file) || file.e_type == ET_REL)
        return true;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
            header.sh_offset + header.sh_size == binary->file.length)
            return false;
    return file.e_shoff + (size_t)file.e_shnum * file.e_shentsize < binary->file.length;
}

static void bytes_clear(struct bytes *bytes)
{
    if (bytes->data)
        munmap((void *)bytes->data, bytes->length);
}

static bool map_file(const char *path, struct bytes *out)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat info;

    if (fd < 0 || fstat(fd, &info) < 0 || !S_ISREG(info.st_mode))
        return false;

    const void *data = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (data != MAP_FAILED)
        *out = (struct bytes){.data = data, .length = (size_t)info.st_size};
    return data != MAP_FAILED || !info.st_size;
}

bool binary_files_alike(const char *one, const char *other, const char *one_name,
                        const char *other_name)
{
    const char *const names[] = {one_name, other_name};
    AUTO(bytes) struct bytes left_bytes = {0}, right_bytes = {0};
    SCOPED(binary) left = NULL;
    SCOPED(binary) right = NULL;

    if (map_file(one, &left_bytes) && map_file(other, &right_bytes) &&
        left_bytes.length == right_bytes.length &&
        bytes_alike(left_bytes.data, right_bytes.data, left_bytes.length, names))
        return true;
    return binary_open(one, &left, NULL) == 0 && binary_open(other, &right, NULL) == 0 &&
           !uses_more_than_loaded(left) && !uses_more_than_loaded(right) &&
           sections_alike(left, right, names);
}

bool bytes_contain(struct bytes within, const char *text)
{
    return within.data && memmem(within.data, within.length, text, strlen(text));
}

bool binary_has_mark(const struct binary *binary, const char *mark)
{
    const char *bar = strchrnul(mark, '|');
    AUTO_FREE char *text = xasprintf("%.*s%s", (int)(bar - mark), mark, *bar ? bar + 1 : "");
    struct bytes constants = binary_section(binary, ".rodata");

    return bytes_contain(constants.data ? constants : binary->file, text);
}

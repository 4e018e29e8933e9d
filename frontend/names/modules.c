// Loading imports and the standard library, and looking up declarations.
#include "frontend/names/modules.h"

#include "frontend/frontend.h"
#include "frontend/limits.h"
#include "frontend/names/library_sources.h"
#include "frontend/syntax/parser.h"

#include <string.h>

static void index_declarations(Loader *loader, Module *module) {
    FOR_EACH (declaration, module->declarations) {
        Name name = (*declaration)->name;
        Declaration *earlier = map_get(&module->by_name, name.text);
        if (earlier) {
            report_error(loader->reporter, name.location, "'%s' is declared twice", name.text);
            report_note(loader->reporter, earlier->name.location, "the first is here");
        } else {
            map_put(loader->arena, &module->by_name, name.text, *declaration);
        }
    }
}

static Module *known_module(const Loader *loader, const char *path) {
    const char *key = real_path(loader->arena, path);
    return key ? table_get(&loader->by_real_path, key, strlen(key)) : NULL;
}

static Module *load_import(Loader *loader, const Source *importer, Name written) {
    const char *path = path_from(loader->arena, importer, written.text);
    Module *known = known_module(loader, path);
    if (known && known->is_being_loaded) {
        report_error(loader->reporter, written.location,
                     "this import closes a cycle: '%s' comes to import itself", written.text);
        return NULL;
    }
    if (known) {
        return known;
    }
    if (loader->import_depth > MAX_NESTING) {
        report_error(loader->reporter, written.location,
                     "imports pass the limit of %d levels of nesting", MAX_NESTING);
        return NULL;
    }
    const char *problem = NULL;
    const Source *source = read_source(loader->arena, path, &problem);
    if (!source) {
        report_error(loader->reporter, written.location, "%s", problem);
        return NULL;
    }
    return load_module(loader, source);
}

Module *load_module(Loader *loader, const Source *source) {
    Module *module = NEW(loader->arena, Module);
    *module = (Module){.source = source, .is_being_loaded = true};
    const char *key = real_path(loader->arena, source->path);
    if (key) {
        table_put(loader->arena, &loader->by_real_path, key, strlen(key), module);
    }
    if (source_is_usable(loader->reporter, source)) {
        parse_source(&loader->words, loader->reporter, source, module);
    } else {
        module->is_incomplete = true;
    }
    index_declarations(loader, module);

    loader->import_depth++;
    FOR_EACH (import, module->imports) {
        import->module = load_import(loader, source, import->path);
        module->is_incomplete |= !import->module || import->module->is_incomplete;
    }
    loader->import_depth--;
    module->is_being_loaded = false;
    PUSH(loader->arena, loader->modules, module);
    return module;
}

// Its files share one namespace. Only the declarations that a program reaches get past the parser.
const Module *standard_library(Loader *loader) {
    if (!loader->library) {
        loader->library = NEW(loader->arena, Module);
        loader->library->source = LIBRARY_SOURCES;
        for (const Source *source = LIBRARY_SOURCES; source->path; source++) {
            parse_source(&loader->words, loader->reporter, source, loader->library);
        }
        index_declarations(loader, loader->library);
    }
    return loader->library;
}

Declaration *find_declaration(Loader *loader, const Module *module, Name name) {
    Declaration *found = map_get(&module->by_name, name.text);
    if (found) {
        return found;
    }
    FOR_EACH (import, module->imports) {
        Declaration *other = import->module ? map_get(&import->module->by_name, name.text) : NULL;
        if (found && other && other != found) {
            report_error(loader->reporter, name.location,
                         "'%s' is ambiguous: two imports declare it", name.text);
            report_note(loader->reporter, found->name.location, "one is here");
            report_note(loader->reporter, other->name.location, "the other is here");
            break;
        }
        found = found ? found : other;
    }
    return found;
}

const Declaration *find_const(const Module *module, const char *name) {
    const Declaration *own = map_get(&module->by_name, name);
    if (own) {
        return own->kind == DECLARATION_CONST ? own : NULL;
    }
    FOR_EACH (import, module->imports) {
        const Declaration *other = import->module ? map_get(&import->module->by_name, name) : NULL;
        if (other && other->kind == DECLARATION_CONST) {
            return other;
        }
    }
    return NULL;
}

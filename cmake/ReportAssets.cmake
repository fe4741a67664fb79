# The report's style and script become strings in one generated source file, so that editing them
# compiles nothing else.
set(assets ${PROJECT_SOURCE_DIR}/src/view/report)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets}.css ${assets}.js)
file(READ ${assets}.css report_style)
file(READ ${assets}.js report_script)
file(CONFIGURE OUTPUT report_assets.cpp @ONLY CONTENT [[
#include <string_view>
namespace hyperdo::view {
extern const std::string_view kReportStyle = R"asset(@report_style@)asset";
extern const std::string_view kReportScript = R"asset(@report_script@)asset";
}
]])
target_sources(hyperdo PRIVATE ${PROJECT_BINARY_DIR}/report_assets.cpp)
